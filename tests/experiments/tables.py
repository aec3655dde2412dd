"""What the tests of tables share."""

import csv

PEOPLE = ["Ada Byron", "Alan Turing", "Emmy Noether", "Kurt Gödel", "Grace Hopper"]


def write_csv(name, rows):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
