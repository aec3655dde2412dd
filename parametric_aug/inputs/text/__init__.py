"""Makes up text like some examples. docs/text.md, "Make a training set", describes the result.

1. `fields.py` cuts each cell into words, numbers, codes, addresses and, by `moments.py`, dates.
2. `form.py` gathers the fields that play one role into a slot, and `slots.py` draws new values.
3. `relations.py` and `check_digits.py` find what holds between the fields of every example.
4. `rows.py` refills an example's fields, keeps to those relations, and copies no one's name.
"""
