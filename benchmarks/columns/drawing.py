"""What the generators share: the type of a row, pools of words, and ways to draw from them."""

import datetime as dt
import string
import unicodedata
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from random import Random

Input = str | list[str]
# An input, its output and, in a column that has several forms, the name of this row's form.
Row = tuple[Input, str] | tuple[Input, str, str]
Column = Callable[[Random], Row]


def pool(text: str) -> list[str]:
    """Splits a text at white space. An underscore stands for a space inside an entry."""
    return [entry.replace("_", " ") for entry in text.split()]


FIRST = pool("""Aaron Abigail Aisha Alberto Alice Amir Ana Andrew Anika Ben Bianca Bo Carlos Carmen
    Catherine Chidi Christopher Daniel Deepa Diego Dmitri Elena Eli Emily Farah Felix Fiona Gabriel
    Greta Hannah Hassan Helen Hiro Ian Imani Isabel Jack Jamal Joanna Jun Karen Kofi Lars Laura
    Leila Liam Marco Margaret Mei Miguel Nadia Naomi Nikhil Olivia Oscar Paul Quentin Rachel Ravi
    Rosa Samuel Sofia Tariq Tess Uma Victor Wendy Xavier Yuki Yusuf Zara""")
LAST = pool("""Abbott Adeyemi Ali Andersson Baker Banerjee Bennett Brooks Campbell Castillo Cho
    Clarke Cohen Costa Dalton Diaz Dubois Edwards Evans Farouk Fischer Fitzgerald Foster Gupta
    Hansen Harris Hoang Hughes Ibrahim Ito Jensen Johnson Kaplan Khan Kim Kowalski Larsen Lee
    Lombardi Martin Mensah Morales Murphy Nakamura Nguyen Novak Okoye Olsen Park Patel Petrov Quinn
    Ramirez Reed Rossi Santos Schneider Singh Sullivan Thompson Torres Underwood Vargas Walker Wu
    Yamamoto Young Zhang""")
ACCENTED_FIRST = pool("André Björn Chloé Émile François Inés Jürgen Ramón Renée Tomáš Zoë Ángel")
ACCENTED_LAST = pool("Álvarez Bergström Çelik Dvořák Gómez Lefèvre Muñoz Núñez Pérez Şahin Szabó")
PARTICLE_LAST = pool("""van_Dijk van_der_Meer de_Vries von_Arnim da_Silva de_la_Cruz dos_Reis
    van_den_Berg del_Rio ter_Horst""")
IRISH_LAST = pool("O'Brien O'Connor O'Neill O'Keefe O'Rourke O'Shea O'Malley")
CITIES = pool("""Albany Austin Boise Boston Chicago Columbus Dayton Denver Eugene Fresno Houston
    Lansing Madison Memphis Miami Oakland Omaha Orlando Phoenix Portland Raleigh Reno Richmond
    Salem Seattle Spokane Tacoma Tampa Toledo Tucson Tulsa Wichita""")
LONG_CITIES = pool("""Ann_Arbor Baton_Rouge Des_Moines El_Paso Fort_Worth Las_Vegas New_Haven
    Salt_Lake_City San_Diego Santa_Fe St._Louis Winston-Salem""")
STATES = pool("AZ CA CO CT FL GA IA ID IL KS MA MI MN NC NE NJ NM NV NY OH OK OR PA TN TX UT WA WI")
STREETS = pool("""Ash Birch Bridge Cedar Chapel Cherry Church Elm Forest Franklin Garden Harbor
    Highland Hill Jefferson Lake Laurel Lincoln Main Maple Market Meadow Mill Oak Orchard Pine
    Ridge River Spring Station Sunset Union Walnut Willow""")
COMPANIES = pool("""acorn altair bluefin brightway cobalt corvid dunmore eastgate fernhill foxglove
    granite halcyon ironwood juniper kestrel larkspur lumen marlin nimbus oakline pinnacle quarry
    redwood solstice tern umber vantage westbay yarrow zephyr""")
WORDS = pool("""account agenda archive audit backup billing budget campaign catalog client contract
    dashboard design draft event export feedback forecast guide hiring invoice launch ledger
    meeting menu notes order payroll photo plan policy pricing profile project report review
    roadmap sales schedule search shipping stock summary survey team training travel vendor""")
GOODS = pool("""apron backpack basket blanket bottle bowl cable candle chair charger clock cushion
    desk drill glove hammer helmet jacket kettle keyboard ladder lamp mirror monitor mug notebook
    pan pillow plate rug scarf shelf speaker stapler stool teapot tent towel umbrella vase""")
COLOURS = pool("amber beige black blue brown coral green grey ivory navy olive pink red teal white")


def pick(rng: Random, **shares: int) -> str:
    """Draws the name of a form, each with its share."""
    return rng.choices(list(shares), list(shares.values()))[0]


def digits(rng: Random, count: int) -> str:
    return "".join(rng.choices(string.digits, k=count))


def capitals(rng: Random, count: int) -> str:
    return "".join(rng.choices(string.ascii_uppercase, k=count))


def hexadecimal(rng: Random, count: int) -> str:
    return "".join(rng.choices("0123456789abcdef", k=count))


def phrase(rng: Random, fewest: int, most: int, separator: str = " ") -> str:
    return separator.join(rng.sample(WORDS, rng.randint(fewest, most)))


def person(rng: Random) -> str:
    return f"{rng.choice(FIRST)} {rng.choice(LAST)}"


def domain(rng: Random) -> str:
    return f"{rng.choice(COMPANIES)}.example"


def moment(rng: Random, first_year: int = 2015, last_year: int = 2025) -> dt.datetime:
    start, end = dt.datetime(first_year, 1, 1), dt.datetime(last_year + 1, 1, 1)
    return start + dt.timedelta(seconds=rng.randrange(int((end - start).total_seconds())))


def amount(rng: Random, low: int, high: int, places: int = 2) -> Decimal:
    """Draws a number from `low` up to but not including `high`, with so many decimal places."""
    return Decimal(rng.randrange(low * 10**places, high * 10**places)).scaleb(-places)


def rounded(number: Decimal, places: int = 0) -> Decimal:
    """Rounds as a spreadsheet does: halves go away from zero, and zero has no sign."""
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0


def trimmed(number: Decimal) -> str:
    """Writes a number without trailing zeros or an exponent."""
    return f"{number.normalize():f}"


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
