"""How the report shows a few-shot sweep."""

from experiments.fewshot.arrays.presentation import PRESENTATION as ON_ARRAYS
from experiments.fewshot.figures import figures
from experiments.fewshot.tables import LAYOUT, narrate, tables, views
from experiments.reporting.presentation import Presentation

PRESENTATIONS = {
    "fewshot": Presentation(LAYOUT, figures, tables, narrate, views),
    "fewshot_arrays": ON_ARRAYS,
}
