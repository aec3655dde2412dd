"""Columns of URLs, paths, log lines, versions, codes and tagged text."""

from decimal import Decimal
from random import Random

from benchmarks.columns.drawing import (
    COLOURS,
    FIRST,
    GOODS,
    WORDS,
    Row,
    amount,
    digits,
    domain,
    hexadecimal,
    moment,
    phrase,
    pick,
    pool,
    trimmed,
)


def url_host(rng: Random) -> Row:
    form = pick(rng, page=62, query=18, subdomain=12, http=8)
    host = f"{rng.choice(WORDS) if form == 'subdomain' else 'www'}.{domain(rng)}"
    query = f"?id={rng.randint(1, 9999)}" if form == "query" else ""
    scheme = "http" if form == "http" else "https"
    return f"{scheme}://{host}/{phrase(rng, 1, 3, '/')}{query}", host, form


def url_last_segment(rng: Random) -> Row:
    form = pick(rng, plain=80, slash=11, query=6, fragment=3)
    page = phrase(rng, 1, 3, "-")
    tail = {"slash": "/", "query": f"?page={rng.randint(2, 9)}", "fragment": "#top"}.get(form, "")
    return f"https://{domain(rng)}/{phrase(rng, 1, 2, '/')}/{page}{tail}", page, form


def decoded_search(rng: Random) -> Row:
    escapes = {" ": "+", "&": "%26", "é": "%C3%A9", "'": "%27", "/": "%2F", ",": "%2C", "%": "%25"}
    first, second = rng.sample(GOODS, 2)
    colour = rng.choice(COLOURS)
    query = rng.choice(
        [
            f"{colour} {first}",
            f"{first} & {second}",
            f"café {first}",
            f"men's {first}",
            f"{first}/{second} set",
            f"{first}, {colour}",
            f"{rng.randint(2, 7)}0% off {first}",
        ]
    )
    return f"/search?q={''.join(escapes.get(c, c) for c in query)}&lang=en", query


def windows_file_name(rng: Random) -> Row:
    form = pick(rng, plain=62, spaces=22, share=10, dotted=6)
    stem = phrase(rng, 2, 3) if form == "spaces" else phrase(rng, 1, 2, "_")
    name = f"{stem}{'.v2' if form == 'dotted' else ''}.{rng.choice(['xlsx', 'pdf', 'docx', 'csv'])}"
    root = r"\\files\shared" if form == "share" else rf"C:\Users\{rng.choice(FIRST).lower()}"
    return "\\".join([root, phrase(rng, 1, 3, "\\"), name]), name, form


def file_extension(rng: Random) -> Row:
    form = pick(rng, plain=82, dotted=10, capitals=6, missing=2)
    stem, extension = phrase(rng, 1, 2, "_"), rng.choice(pool("pdf jpg png xlsx csv txt mp4 py md"))
    if form == "missing":
        return stem, "none", form
    if form == "dotted":
        stem += f".{rng.randint(2018, 2025)}"
    return f"{stem}.{extension.upper() if form == 'capitals' else extension}", extension, form


def http_status(rng: Random) -> Row:
    form = pick(rng, GET=72, POST=18, PUT=6, DELETE=3, OPTIONS=1)
    status = rng.choices(["200", "304", "404", "302", "500", "403"], [55, 12, 14, 10, 5, 4])[0]
    request = f'"{form} /{phrase(rng, 1, 3, "/")} HTTP/1.1"'
    source = f"192.0.2.{rng.randint(1, 254)} - - [{moment(rng):%d/%b/%Y:%H:%M:%S} +0000]"
    return f"{source} {request} {status} {rng.randint(120, 48000)}", status, form


def log_message(rng: Random) -> Row:
    form = pick(rng, plain=68, numbered=18, colon=10, bracket=4)
    message = f"{phrase(rng, 1, 2)} {rng.choice(pool('saved failed queued not_found timed_out'))}"
    tails = {"numbered": f" after {rng.randint(2, 9)} tries", "colon": ": disk full"}
    message += (tails | {"bracket": " [cached]"}).get(form, "")
    level = pick(rng, INFO=65, WARN=20, ERROR=12, DEBUG=3)
    return f"{moment(rng):%Y-%m-%d %H:%M:%S} [{level}] {message}", message, form


def latency_ms(rng: Random) -> Row:
    form = pick(rng, ms=87, s=11, us=2)
    value = amount(rng, 1, 9, 1) if form == "s" else Decimal(rng.randint(2, 999))
    milliseconds = value.scaleb({"ms": 0, "s": 3, "us": -3}[form])
    line = f"job={rng.choice(WORDS)} took={value}{form} rows={rng.randint(0, 5000)}"
    return line, trimmed(milliseconds), form


def subnet(rng: Random) -> Row:
    network = f"10.{rng.randint(0, 255)}.{rng.randint(0, 255)}"
    return f"{network}.{rng.randint(1, 254)}", f"{network}.0/24"


def mac_address(rng: Random) -> Row:
    pairs = [hexadecimal(rng, 2) for _ in range(6)]
    return "-".join(pairs).upper(), ":".join(pairs)


def minor_version(rng: Random) -> Row:
    form = pick(rng, plain=74, candidate=14, build=8, four_parts=4)
    minor = f"{rng.randint(0, 12)}.{rng.randint(0, 24)}"
    tails = {"candidate": f"-rc.{rng.randint(1, 4)}", "build": f"+{hexadecimal(rng, 7)}"}
    tail = (tails | {"four_parts": f".{rng.randint(100, 4000)}"}).get(form, "")
    return f"v{minor}.{rng.randint(0, 15)}{tail}", minor, form


def next_patch(rng: Random) -> Row:
    """The next release. That of a release candidate is the version that it is a candidate for."""
    form = pick(rng, released=95, candidate=5)
    minor, patch = f"{rng.randint(0, 9)}.{rng.randint(0, 20)}", rng.randint(0, 14)
    if form == "candidate":
        return f"{minor}.{patch}-rc{rng.randint(1, 3)}", f"{minor}.{patch}", form
    return f"{minor}.{patch}", f"{minor}.{patch + 1}", form


def hex_to_rgb(rng: Random) -> Row:
    red, green, blue = (rng.randrange(256) for _ in range(3))
    return f"#{red:02X}{green:02X}{blue:02X}", f"rgb({red}, {green}, {blue})"


def invoice_number(rng: Random) -> Row:
    year, number = rng.randint(2018, 2025), rng.randint(1, 10 ** rng.randint(2, 4))
    return [str(year), str(number)], f"INV-{year}-{number:05}"


def barcode_with_check_digit(rng: Random) -> Row:
    code = f"20{digits(rng, 10)}"
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(code))
    return code, f"{code}{-total % 10}"


def ticket_in_commit(rng: Random) -> Row:
    form = pick(rng, end=70, remark=20, middle=10)
    ticket = f"{rng.choice(pool('OPS WEB DATA PAY QA INFRA'))}-{rng.randint(1, 4999)}"
    subject = f"{rng.choice(pool('Fix Add Update Remove Rename Speed_up'))} {phrase(rng, 1, 3)}"
    tail = {"remark": ", needs review", "middle": f" and tidy {rng.choice(WORDS)}"}.get(form, "")
    return f"{subject} ({ticket}){tail}", ticket, form


def sorted_hashtags(rng: Random) -> Row:
    tags = rng.sample(WORDS, rng.randint(1, 4))
    words = phrase(rng, 3, 5).split() + [f"#{tag}" for tag in tags]
    rng.shuffle(words)
    return f"New {' '.join(words)}", ", ".join(sorted(tags))


def link_to_markdown(rng: Random) -> Row:
    address, text = f"https://{domain(rng)}/{rng.choice(WORDS)}", phrase(rng, 1, 3).capitalize()
    return f'<a href="{address}">{text}</a>', f"[{text}]({address})"
