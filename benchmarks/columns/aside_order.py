"""The order of the set-aside columns. Do not read it while developing the library."""

from benchmarks.columns import aside_numbers, aside_text
from benchmarks.columns.drawing import Column

ASIDE: list[Column] = [
    aside_text.recipient_address,
    aside_numbers.dotted_date,
    aside_numbers.letter_grade,
    aside_text.name_from_capitals,
    aside_numbers.volume_in_ml,
    aside_numbers.currency_last,
    aside_numbers.hour_later,
    aside_text.badge,
    aside_text.bucket_name,
    aside_text.company_without_suffix,
    aside_text.headline_case,
    aside_numbers.grouped_thousands,
    aside_numbers.trailing_minus,
    aside_numbers.date_of_mail_header,
    aside_numbers.decimal_degrees,
    aside_text.greek_town,
    aside_text.masked_card,
    aside_numbers.iso_duration_to_clock,
    aside_text.page_ranges,
    aside_text.postcode_district,
    aside_numbers.quarter_label,
    aside_numbers.ordinal_day,
    aside_numbers.review_stars,
    aside_text.image_tag,
    aside_text.shelf_location,
    aside_text.user_in_audit_line,
    aside_numbers.age_at_visit,
    aside_numbers.follower_count,
    aside_text.film_year,
    aside_text.international_mobile,
]
