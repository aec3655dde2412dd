"""Columns of names, addresses and phone numbers."""

from random import Random

from benchmarks.columns.drawing import (
    ACCENTED_LAST,
    CITIES,
    FIRST,
    IRISH_LAST,
    LAST,
    LONG_CITIES,
    PARTICLE_LAST,
    STATES,
    STREETS,
    WORDS,
    Row,
    capitals,
    digits,
    domain,
    person,
    pick,
    pool,
    unaccented,
)

_RUSSIAN_LAST = pool("Белов Волков Гусев Егоров Зайцев Козлов Лебедев Морозов Орлов Соколов Фомин")
_RUSSIAN_FIRST = pool("Андрей Борис Виктор Глеб Дмитрий Иван Кирилл Максим Олег Павел Роман Юрий")
_PATRONYMICS = pool("Антонович Васильевич Игоревич Львович Николаевич Петрович Сергеевич Фёдорович")


def surname_and_initial(rng: Random) -> Row:
    form = pick(rng, plain=76, middle=12, particle=7, hyphen=3, junior=2)
    first, last = rng.choice(FIRST), rng.choice(PARTICLE_LAST if form == "particle" else LAST)
    if form == "hyphen":
        last = "-".join(rng.sample(LAST, 2))
    middle = f" {rng.choice(FIRST)}" if form == "middle" else ""
    suffix = " Jr." if form == "junior" else ""
    return f"{first}{middle} {last}{suffix}", f"{last}, {first[0]}.", form


def greeting(rng: Random) -> Row:
    form = pick(rng, plain=72, initial=14, accent=9, apostrophe=5)
    title = pick(rng, Ms=40, Mr=40, Dr=13, Mrs=5, Prof=2)
    last = rng.choice({"accent": ACCENTED_LAST, "apostrophe": IRISH_LAST}.get(form, LAST))
    initial = f" {capitals(rng, 1)}." if form == "initial" else ""
    return f"{title}. {rng.choice(FIRST)}{initial} {last}", f"Dear {title}. {last},", form


def given_name_first(rng: Random) -> Row:
    form = pick(rng, plain=68, two_given=15, accent=10, particle=7)
    first = " ".join(rng.sample(FIRST, 2 if form == "two_given" else 1))
    last = rng.choice({"accent": ACCENTED_LAST, "particle": PARTICLE_LAST}.get(form, LAST))
    return f"{last}, {first}", f"{first} {last}", form


def login(rng: Random) -> Row:
    form = pick(rng, plain=84, accent=10, particle=4, apostrophe=2)
    lasts = {"accent": ACCENTED_LAST, "particle": PARTICLE_LAST, "apostrophe": IRISH_LAST}
    first, last = rng.choice(FIRST), rng.choice(lasts.get(form, LAST))
    return [first, last], "".join(filter(str.isalpha, unaccented(first[0] + last))).lower(), form


def full_name(rng: Random) -> Row:
    form = pick(rng, middle=70, no_middle=30)
    (first, middle), last = rng.sample(FIRST, 2), rng.choice(LAST)
    if form == "no_middle":
        return [first, "", last], f"{first} {last}", form
    return [first, middle, last], f"{first} {middle[0]}. {last}", form


def russian_initials(rng: Random) -> Row:
    last, first, father = map(rng.choice, (_RUSSIAN_LAST, _RUSSIAN_FIRST, _PATRONYMICS))
    return f"{last} {first} {father}", f"{last} {first[0]}. {father[0]}."


def citation(rng: Random) -> Row:
    form = pick(rng, many=50, two=30, one=20)
    names = rng.sample(LAST, {"one": 1, "two": 2}.get(form, rng.randint(3, 5)))
    year = str(rng.randint(1985, 2024))
    cited = f"{names[0]} et al." if form == "many" else " & ".join(names)
    authors = "; ".join(f"{name}, {capitals(rng, 1)}." for name in names)
    return [authors, year], f"({cited}, {year})", form


def email_domain(rng: Random) -> Row:
    form = pick(rng, dotted=60, short=22, subdomain=12, tagged=6)
    first, last, host = rng.choice(FIRST).lower(), rng.choice(LAST).lower(), domain(rng)
    if form == "subdomain":
        host = f"{rng.choice(['mail', 'eu', 'staff'])}.{host}"
    users = {"short": first[0] + last, "tagged": f"{first}+{rng.choice(WORDS)}"}
    return f"{users.get(form, f'{first}.{last}')}@{host}", host, form


def name_from_email(rng: Random) -> Row:
    form = pick(rng, dotted=85, numbered=10, underscore=4, tagged=1)
    name = person(rng)
    user = name.lower().replace(" ", "_" if form == "underscore" else ".")
    user += {"numbered": str(rng.randint(2, 99)), "tagged": "+news"}.get(form, "")
    return f"{user}@{domain(rng)}", name, form


def phone_with_brackets(rng: Random) -> Row:
    area, line = rng.randint(201, 989), f"01{digits(rng, 2)}"
    return f"{area}555{line}", f"({area}) 555-{line}"


def phone_digits(rng: Random) -> Row:
    form = pick(rng, brackets=62, dashes=22, dots=8, country=5, extension=3)
    area, line = rng.randint(201, 989), f"01{digits(rng, 2)}"
    written = {
        "brackets": f"({area}) 555-{line}",
        "dashes": f"{area}-555-{line}",
        "dots": f"{area}.555.{line}",
        "country": f"+1 {area} 555 {line}",
        "extension": f"({area}) 555-{line} x{rng.randint(10, 450)}",
    }
    return written[form], f"{area}555{line}", form


def address_state(rng: Random) -> Row:
    form = pick(rng, plain=62, long_city=22, flat=11, long_zip=5)
    street = f"{rng.randint(1, 9800)} {rng.choice(STREETS)} {rng.choice(['St', 'Ave', 'Rd'])}"
    if form == "flat":
        street += f" Apt {rng.randint(1, 40)}"
    city, state = rng.choice(LONG_CITIES if form == "long_city" else CITIES), rng.choice(STATES)
    code = digits(rng, 5) + (f"-{digits(rng, 4)}" if form == "long_zip" else "")
    return f"{street}, {city}, {state} {code}", state, form


def house_number(rng: Random) -> Row:
    form = pick(rng, plain=70, long_street=16, letter=10, span=3, dated_street=1)
    street = rng.choice(pool("Linden Berg Schiller Mühlen Bahnhof Garten Rosen Kirch Wald Schul"))
    street += rng.choice(["straße", "weg", "allee", "gasse"])
    if form == "long_street":
        street = rng.choice(pool("Am_Alten_Markt An_der_Mühle Kölner_Straße Karl-Weber-Platz"))
    if form == "dated_street":
        street = "Straße des 18. Oktober"
    low = rng.randint(1, 180)
    number = str(low) + {"letter": rng.choice("abc"), "span": f"-{low + 2}"}.get(form, "")
    town = rng.choice(pool("Bonn Bremen Essen Jena Kassel Kiel Köln Leipzig München Ulm Würzburg"))
    return f"{street} {number}, {rng.randint(10000, 99999)} {town}", number, form


def restored_zip(rng: Random) -> Row:
    form = pick(rng, whole=82, lost_zero=12, long_zip=5, lost_two=1)
    low, high = {"lost_zero": (1001, 8999), "lost_two": (601, 988)}.get(form, (10001, 99950))
    code, city = rng.randint(low, high), rng.choice(CITIES)
    written = f"{code}-{digits(rng, 4)}" if form == "long_zip" else str(code)
    return [city, written], f"{city} {code:05}", form


def abbreviated_street(rng: Random) -> Row:
    kinds = {"Street": "St", "Avenue": "Ave", "Road": "Rd", "Boulevard": "Blvd", "Lane": "Ln"}
    kinds |= {"Drive": "Dr", "Court": "Ct", "Parkway": "Pkwy"}
    kind = rng.choices(list(kinds), [30, 22, 15, 8, 8, 10, 5, 2])[0]
    number, name = rng.randint(1, 9800), rng.choice(STREETS)
    if rng.random() < 0.2:
        side = rng.choice(["North", "South", "East", "West"])
        return f"{number} {side} {name} {kind}", f"{number} {side[0]} {name} {kinds[kind]}", kind
    return f"{number} {name} {kind}", f"{number} {name} {kinds[kind]}", kind
