"""Writes a table as a LaTeX `tabular` with booktabs rules."""

from typing import Any

from tabulate import LATEX_ESCAPE_RULES, tabulate

from experiments.reporting.tables import ReportTable

# tabulate's own rules leave out characters that LaTeX would misprint or act on.
_ESCAPES = str.maketrans(
    LATEX_ESCAPE_RULES
    | {
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        # The line break or rule before a row would take these as its own options.
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
    }
)


def escape(value: Any) -> str:
    r"""Returns LaTeX that prints the value as text.

    >>> print(escape("50% of a_b"))
    50\% of a\_b
    """
    text = "".join(c if c.isprintable() else " " for c in str(value)).translate(_ESCAPES)
    for ligature in ("--", "--", "''", ",,"):  # Twice, as a run of three overlaps itself.
        text = text.replace(ligature, "{}".join(ligature))
    return text


def to_latex(table: ReportTable) -> str:
    """Returns the table, with its heading as a comment and its notes below the last rule."""
    header, *body = (list(map(escape, row)) for row in (table.header, *table.body))
    # The cells are escaped already, and only tabulate's format without booktabs leaves them alone.
    text = tabulate(body, header, "latex_raw", disable_numparse=True, stralign=None)
    for rule in (r"\toprule", r"\midrule", r"\bottomrule"):
        text = text.replace(r"\hline", rule, 1)
    *lines, end = map(str.strip, text.split("\n"))
    note = rf"\multicolumn{{{len(header)}}}{{l}}{{\footnotesize"
    lines += [*(rf"{note} {escape(text)}}} \\" for text in table.notes), end]
    comments = [escape(table.heading), r"Needs \usepackage{booktabs}."]
    if not all(line.isascii() for line in lines):
        comments.append("Scripts other than Latin need XeLaTeX or LuaLaTeX, and a font for them.")
    return "".join(f"{line}\n" for line in [*(f"% {comment}" for comment in comments), *lines])
