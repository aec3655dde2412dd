"""Ninety messy spreadsheet columns, each a generator of inputs with their true outputs.

A language model wrote them, without seeing or running the library's inference. All values are made
up. Most columns have a main form and rarer ones, which are harmless in some columns and need other
treatment in others. A fifth are regular, and a sixth are meant to be too hard for FlashFill.

Every third entry of `COLUMNS` (index % 3 == 2) is set aside as a test. Those are in the files
`aside_*.py`, which whoever develops the library should not read.
"""

from collections import Counter
from random import Random

from benchmarks.columns import computing, people, quantities, times
from benchmarks.columns.aside_order import ASIDE
from benchmarks.columns.drawing import Column, Input, Row
from benchmarks.scoring import Problem

ROWS = 200
_DEVELOPED_ON: list[Column] = [
    times.iso_to_long_date,
    quantities.dollars_to_number,
    computing.url_host,
    people.citation,
    people.surname_and_initial,
    computing.subnet,
    people.greeting,
    times.us_date_to_iso,
    computing.hex_to_rgb,
    quantities.price_in_listing,
    computing.url_last_segment,
    quantities.length_in_cm,
    people.russian_initials,
    times.month_of_timestamp,
    quantities.match_winner,
    people.login,
    computing.http_status,
    quantities.cents_to_dollars,
    times.to_24_hours,
    computing.file_extension,
    times.due_in_working_days,
    people.given_name_first,
    quantities.signed_balance,
    computing.mac_address,
    quantities.dose_with_unit,
    people.full_name,
    times.compact_date,
    computing.decoded_search,
    times.hire_year,
    computing.windows_file_name,
    computing.latency_ms,
    people.email_domain,
    people.phone_with_brackets,
    quantities.discounted_price,
    quantities.euros_to_number,
    people.name_from_email,
    quantities.share_to_percent,
    times.next_billing_month,
    quantities.point_to_pair,
    computing.barcode_with_check_digit,
    computing.log_message,
    computing.invoice_number,
    quantities.rate_to_fraction,
    times.shift_start,
    people.abbreviated_street,
    people.phone_digits,
    people.address_state,
    times.clock_time_in_utc,
    times.japanese_date,
    computing.minor_version,
    computing.next_patch,
    quantities.amount_in_words,
    computing.link_to_markdown,
    quantities.signed_latitude,
    people.house_number,
    people.restored_zip,
    quantities.rounded_reading,
    computing.sorted_hashtags,
    computing.ticket_in_commit,
    times.track_seconds,
]
COLUMNS: dict[str, Column] = {
    column.__name__: column
    for triple in zip(_DEVELOPED_ON[::2], _DEVELOPED_ON[1::2], ASIDE, strict=True)
    for column in triple
}


def misses_a_form(index: int) -> bool:
    """Whether this column's labels avoid its second commonest form, as in every sixth triple."""
    return index // 3 % 6 == 3


def _form(row: Row) -> str | None:
    return row[2] if len(row) == 3 else None


def _split(rows: list[Row], labels: int, *, miss_a_form: bool) -> Problem:
    """Takes the first distinct rows as examples, passing over those of a form that is missed."""
    missed = Counter(map(_form, rows)).most_common(2)[1][0] if miss_a_form else None
    examples: list[tuple[Input, str]] = []
    tests: list[tuple[Input, str]] = []
    for row in rows:
        pair = row[0], row[1]
        passed_over = miss_a_form and _form(row) == missed
        if len(examples) < labels and pair not in examples and not passed_over:
            examples.append(pair)
        else:
            tests.append(pair)
    return Problem(examples, tests)


def messy_columns(seed: int = 0, labels: int = 5) -> dict[str, Problem]:
    """Draws 200 rows of each column, and splits them into `labels` examples and the tests.

    Rows can repeat, as they do in a real column, so a test may equal an example.
    """
    problems = {}
    for index, (name, column) in enumerate(COLUMNS.items()):
        rng = Random(f"{name} {seed}")
        rows = [column(rng) for _ in range(ROWS)]
        problems[name] = _split(rows, labels, miss_a_form=misses_a_form(index))
    return problems
