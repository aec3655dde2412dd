"""Finds a cell's task, augmenter and learner by name, and their revisions."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from experiments.errors import check_choice
from experiments.fewshot import own_code
from experiments.fewshot.own_code import is_own
from experiments.runner import user_code
from experiments.runner.names import Cell, digest
from experiments.runner.revisions import Revisions, revision_of
from parametric_aug import AUGMENTERS, LEARNERS, TASKS, Laws
from parametric_aug.augmenters import ORACLE, oracle
from parametric_aug.augmenters.interface import Augmenter
from parametric_aug.proposers.laws import STRUCTURES
from parametric_aug.tasks import VOCAB_SIZE, Task
from parametric_aug.theory import FAMILIES

if TYPE_CHECKING:
    from parametric_aug import Learner

THEORY = "theory"
"""The learner that trains no network, and answers through `parametric_aug.infer`."""

OWN = "MODULE:FUNCTION"

_FILE_REVISION = 3
"""How a file becomes training data. In revision 1, test outputs shaped the vocabulary. Up to
revision 2, a given example counted no more than a new one."""


def _sorter(vocab_size: int, numeric: bool = False) -> "Learner":
    from experiments.fewshot.sort_learner import SortLearner  # It needs JAX and Optax.

    return SortLearner(vocab_size, numeric=numeric)


def networks() -> dict[str, Callable[[int], "Learner"]]:
    """Returns the library's learners, and those built on `neural_sort`, which it cannot import."""
    return {
        **LEARNERS,
        "sorter": _sorter,
        "numeric_sorter": functools.partial(_sorter, numeric=True),
    }


def find_task(name: str) -> Task:
    """Returns a task of the table, or the user's own."""
    if is_own(name):
        function = own_code.task_function(name)
        return Task("", lambda x: list(function(x)))
    return TASKS[check_choice("task", name, ["all", *TASKS, OWN])]


def takes_assumptions(name: str) -> bool:
    """Whether --assume steers the augmenter of this name."""
    return hasattr(AUGMENTERS.get(name), "assume")


def takes_candidates(name: str) -> bool:
    """Whether the augmenter of this name looks for any theory, and so takes typed values too."""
    return isinstance(augmenter := AUGMENTERS.get(name), Laws) and not augmenter.symmetries_only


def find_augmenter(
    name: str, assume: Sequence[str] = (), function: Callable = list, **options: Any
) -> Augmenter:
    """Returns an augmenter of the table, the oracle of `function`, or the user's own.

    `options` are the fields of `Laws` to set.
    """
    if is_own(name):
        return own_code.augmenter(name)
    if check_choice("augmenter", name, [*AUGMENTERS, ORACLE, OWN]) == ORACLE:
        return oracle(function)
    augmenter: Any = AUGMENTERS[name]
    if assume and takes_assumptions(name):
        augmenter = dataclasses.replace(augmenter, assume=assume)
    if isinstance(augmenter, Laws):
        switched: dict[str, Any] = {option: value for option, value in options.items() if value}
        augmenter = dataclasses.replace(augmenter, **switched)
    return augmenter


def find_learner(name: str) -> Callable[[int], "Learner"]:
    """Returns what builds a network of the table, or the user's own, from a vocabulary's size."""
    if not is_own(name):
        return networks()[check_choice("learner", name, [*networks(), THEORY, OWN])]
    factory = user_code.find("learner", name)

    def build(vocab_size: int) -> "Learner":
        with user_code.blamed(f"the learner {name} failed on a vocabulary of {vocab_size}"):
            return factory(vocab_size)

    return build


def learner_revision(name: str) -> int | str:
    """Returns the revision of a learner."""
    if name == THEORY:  # It changes when the search behind the `laws` augmenter does.
        return revision_of(AUGMENTERS["laws"])
    parts: list[Any] = [user_code.find("learner", name) if is_own(name) else networks()[name]]
    # A factory that raises fails its cell later, with its own message.
    with contextlib.suppress(Exception):
        parts.append(parts[0](VOCAB_SIZE))
    return user_code.revision(name, *parts) if is_own(name) else revision_of(*parts)


def _own_revision(kind: str, name: str) -> int | str:
    return user_code.revision(name, user_code.find(kind, name))


def _additions() -> list[tuple[str, int | str]]:
    """Returns the name and revision of each law that the user's modules have added."""
    entries = (entry for table in (FAMILIES, STRUCTURES) for entry in table.items())
    return sorted((name, found) for name, part in entries if (found := revision_of(part)) != 1)


def revisions(cell: Cell, from_file: bool) -> Revisions:
    """Returns the revisions of a cell's augmenter and learner, and of what else a user brought."""
    augmenter, task = cell["augmenter"], cell["task"]
    found = {
        "augmenter": _own_revision("augmenter", augmenter)
        if is_own(augmenter)
        else revision_of(find_augmenter(augmenter)),
        "learner": learner_revision(cell["learner"]),
    }
    if is_own(task) and not from_file:
        found["task"] = _own_revision("task", task)
    if from_file:
        found["file"] = _FILE_REVISION
    # This comes last, as finding the parts above imports the modules that add laws.
    if (takes_assumptions(augmenter) or cell["learner"] == THEORY) and (added := _additions()):
        found["additions"] = digest(added)
    return found
