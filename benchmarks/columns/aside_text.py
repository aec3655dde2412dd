"""Set-aside columns of text. Do not read them while developing the library."""

from random import Random

from benchmarks.columns.drawing import (
    ACCENTED_FIRST,
    COLOURS,
    COMPANIES,
    FIRST,
    GOODS,
    IRISH_LAST,
    LAST,
    PARTICLE_LAST,
    WORDS,
    Row,
    capitals,
    digits,
    domain,
    moment,
    phrase,
    pick,
    pool,
    unaccented,
)


def recipient_address(rng: Random) -> Row:
    form = pick(rng, plain=66, quoted=18, accent=11, team=5)
    first, last = rng.choice(ACCENTED_FIRST if form == "accent" else FIRST), rng.choice(LAST)
    user, name = unaccented(f"{first}.{last}").lower(), f"{first} {last}"
    if form == "quoted":
        name = f'"{last}, {first}"'
    if form == "team":
        user = rng.choice(WORDS)
        name = f"{user.title()} Desk (EU)"
    address = f"{user}@{domain(rng)}"
    return f"{name} <{address}>", address, form


def name_from_capitals(rng: Random) -> Row:
    form = pick(rng, plain=84, particle=6, apostrophe=4, scottish=3, third=3)
    lasts = {"particle": PARTICLE_LAST, "apostrophe": IRISH_LAST}
    lasts["scottish"] = pool("McAdams McBride McCoy McGrath McKenzie McLean")
    name = f"{rng.choice(FIRST)} {rng.choice(lasts.get(form, LAST))}"
    name += " III" if form == "third" else ""
    return name.upper(), name, form


def badge(rng: Random) -> Row:
    first, last, team = rng.choice(FIRST), rng.choice(LAST), rng.choice(WORDS)
    return [first, last, team], f"{last.upper()} {first} ({team})"


def company_without_suffix(rng: Random) -> Row:
    form = pick(rng, suffix=80, comma=12, bare=6, two_words=2)
    trade = rng.choice(pool("Foods Labs Logistics Media Motors Systems Health_Care Paper_Mills"))
    name = f"{rng.choice(COMPANIES).title()} {trade}"
    suffixes = {"comma": ", Inc.", "bare": "", "two_words": " Pty Ltd"}
    return name + suffixes.get(form, rng.choice([" Ltd", " LLC", " GmbH", " Inc."])), name, form


def postcode_district(rng: Random) -> Row:
    form = pick(rng, spaced=85, joined=11, lower=4)
    district = f"{rng.choice(pool('B BS CF EH G L LS M NE NW OX SE'))}{rng.randint(1, 29)}"
    code = f"{district}{'' if form == 'joined' else ' '}{digits(rng, 1)}{capitals(rng, 2)}"
    return code.lower() if form == "lower" else code, district, form


def international_mobile(rng: Random) -> Row:
    form = pick(rng, national=80, plus=13, joined=5, zeros=2)
    line = f"900{digits(rng, 3)}"
    heads = {"national": "07700 ", "plus": "+44 7700 ", "joined": "07700", "zeros": "0044 7700 "}
    return heads[form] + line, f"+447700{line}", form


def greek_town(rng: Random) -> Row:
    form = pick(rng, plain=74, long_town=18, floor=8)
    towns = pool("Αθήνα Βόλος Δράμα Ηράκλειο Καβάλα Λάρισα Ξάνθη Πάτρα Σπάρτη Τρίπολη Χανιά")
    town = rng.choice(pool("Νέα_Σμύρνη Άγιος_Νικόλαος Νέα_Ιωνία") if form == "long_town" else towns)
    street = rng.choice(pool("Ερμού Σταδίου Αιόλου Πλάτωνος Ομήρου Αγίας_Σοφίας Δημοκρατίας"))
    floor = " (ισόγειο)" if form == "floor" else ""
    code = f"{rng.randint(100, 859)} {digits(rng, 2)}"
    return f"{street} {rng.randint(1, 150)}{floor}, {code} {town}", town, form


def bucket_name(rng: Random) -> Row:
    form = pick(rng, plain=66, hyphens=22, other_cloud=8, dotted=4)
    separator = {"hyphens": "-", "dotted": "."}.get(form, "")
    bucket = f"{rng.choice(COMPANIES)}{separator}{rng.choice(WORDS)}"
    scheme = "gs" if form == "other_cloud" else "s3"
    return f"{scheme}://{bucket}/{phrase(rng, 1, 3, '/')}.parquet", bucket, form


def image_tag(rng: Random) -> Row:
    form = pick(rng, version=75, variant=13, untagged=8, port=4)
    image = f"registry.{domain(rng)}{':5000' if form == 'port' else ''}/{phrase(rng, 2, 2, '/')}"
    if form == "untagged":
        return image, "latest", form
    tag = f"{rng.randint(0, 9)}.{rng.randint(0, 30)}" + ("-slim" if form == "variant" else "")
    return f"{image}:{tag}", tag, form


def user_in_audit_line(rng: Random) -> Row:
    form = pick(rng, plain=66, extra_field=18, service=11, numbered=5)
    user = (rng.choice(FIRST)[0] + rng.choice(LAST)).lower()
    user = {"service": f"svc-{rng.choice(WORDS)}", "numbered": f"{user}2"}.get(form, user)
    action = pick(rng, login=50, read=25, write=15, delete=7, export=3)
    extra = f" reason={rng.choice(WORDS)}" if form == "extra_field" else ""
    return f"{moment(rng):%b %d %H:%M:%S} user={user} action={action}{extra}", user, form


def film_year(rng: Random) -> Row:
    form = pick(rng, plain=72, sequel=14, remark=10, numbered=4)
    title = f"The {rng.choice(COLOURS)} {rng.choice(GOODS)}".title()
    title += {"sequel": f" {rng.randint(2, 4)}", "numbered": f" {rng.randint(2, 9)}000"}.get(
        form, ""
    )
    year = str(rng.randint(1950, 2025))
    return f"{title} ({year}){' [remastered]' if form == 'remark' else ''}", year, form


def masked_card(rng: Random) -> Row:
    groups = [f"9{digits(rng, 3)}", *(digits(rng, 4) for _ in range(3))]
    return " ".join(groups), f"**** {groups[3]}"


def shelf_location(rng: Random) -> Row:
    aisle, bay, level = capitals(rng, 1), rng.randint(1, 40), rng.randint(1, 6)
    return f"Aisle {aisle}, bay {bay}, level {level}", f"{aisle}{bay:02}-{level}"


def headline_case(rng: Random) -> Row:
    first, second, third = rng.sample(WORDS, 3)
    link = rng.choice(pool("of_the for and in_a with on_the to"))
    acronym = rng.choice(["", "", "", " FAQ", " API", " PDF"])
    headline = f"{first.title()} {second.title()} {link} {third.title()}{acronym}"
    return headline.lower(), headline


def page_ranges(rng: Random) -> Row:
    start, pages, runs = rng.randint(1, 60), [], []
    for _ in range(rng.randint(1, 3)):
        end = start + rng.choice([0, 0, 2, 3, 4])
        pages += [str(page) for page in range(start, end + 1)]
        runs.append(f"{start}-{end}" if end > start else str(start))
        start = end + rng.randint(2, 12)
    return ",".join(pages), ", ".join(runs)
