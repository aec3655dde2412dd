"""How the report shows each kind of sorting sweep."""

from experiments.reporting.presentation import Presentation
from experiments.sorting import figures, four_digit_figures, ordered_figures

PRESENTATIONS = {
    "sorting": Presentation(figures.LAYOUT, figures.figures),
    "ordered": Presentation(ordered_figures.LAYOUT, ordered_figures.figures),
    "four_digits": Presentation(four_digit_figures.LAYOUT, four_digit_figures.figures),
}
