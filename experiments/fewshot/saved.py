"""Trained few-shot learners on disk. docs/workbench.md has the format."""

import dataclasses
import hashlib
import json
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import serialization

from experiments.candidates import candidates_revision, find_candidates
from experiments.errors import UserError
from experiments.fewshot import exported
from experiments.fewshot.networks import Network
from experiments.fewshot.own_code import is_own
from experiments.fewshot.parts import THEORY, find_learner, learner_revision
from experiments.fewshot.spelling import Spelling, spell
from experiments.fewshot.stepping import SteppingNetwork, for_steps
from experiments.io.storage.atomic import write_atomically
from experiments.io.storage.versioned import read_versioned
from experiments.runner.names import Cell
from experiments.runner.revisions import Revisions
from experiments.runner.user_code import find
from parametric_aug import Examples, Vocabulary
from parametric_aug.examples import Token, Tokens, Value, plain_tokens
from parametric_aug.filling.rows import guess_all
from parametric_aug.learners.pointer import PointerLearner
from parametric_aug.theory import Guess, Theory
from parametric_aug.traces import is_mark
from parametric_aug.values.storage import kinds_from_json, kinds_to_json

FORMAT_VERSION = 3

DESCRIPTION, _PARAMS, _THEORY = "learner.json", "params.msgpack", "theory.json"
_PROGRAMS = "programs.msgpack"

_NAMES_SHOWN = 12


def _listed(names: Sequence[Any]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(str, names[:_NAMES_SHOWN])) + more


@dataclass(frozen=True, eq=False)
class SavedLearner:
    """What one cell of a few-shot sweep learned.

    Attributes:
        model: a `Theory` for the `theory` learner. For any other, an object with the attributes
            `learner` and `params`, to use on padded ids inside your own `jit`.
        vocabulary: the tokens that it knows, and their ids.
        cell: its task, shots, augmenter, learner and seed.
        revisions: the revisions of the code that trained it.
        spelling: how its typed values are written in tokens, if it takes such values.
        candidates: the `--candidates` of a theory.
    """

    model: Network | Theory
    vocabulary: Vocabulary
    cell: Cell
    revisions: Revisions
    spelling: Spelling | None = None
    candidates: tuple[str, ...] = ()

    def tokens_of(self, x: Any) -> Tokens:
        """Returns the tokens that it must know to answer `x`. A theory of values needs none."""
        if not self.spelling:
            return plain_tokens(x)
        tokens = spell(self.spelling.kinds.input, x)
        return () if isinstance(self.model, Theory) else tokens

    @property
    def known(self) -> Tokens:
        """The tokens that an input may hold. The marks in a network's steps are not among them."""
        takes_steps = isinstance(self.model, SteppingNetwork)
        return tuple(t for t in self.vocabulary.tokens if not (takes_steps and is_mark(t)))

    def check(self, inputs: Iterable[Sequence[Token]], places: Iterable[str]) -> None:
        """Raises `ValueError` for the first input with an unknown token, and names its place."""
        known = set(self.known)
        for x, place in zip(inputs, places, strict=True):
            if unknown := [token for token in x if token not in known]:
                raise UserError(
                    f"{place}: unknown token {unknown[0]!r}; the learner knows "
                    f"{_listed(list(map(repr, self.known)))}"
                )

    def predict_all(self, inputs: Iterable[Any]) -> list[Guess]:
        """Answers many inputs, in batches.

        Args:
            inputs: lists of tokens, of any lengths and without padding, or else typed values.

        Returns:
            An `output` and a `confidence` for each. The output is `None` if there is no answer,
            and the confidence is NaN from a learner that has no `log_likelihood`.

        Raises:
            ValueError: an input has a token outside the vocabulary.
            TypeError: a typed input is not of the examples' kind.
        """
        if self.spelling and isinstance(self.model, Theory):
            return guess_all(self.model, self.spelling.kinds.take_inputs(inputs))
        lists = list(map(self.tokens_of, inputs))
        self.check(lists, (f"input {list(x)}" for x in lists))
        guesses = self.model.predict_all(lists)
        return list(map(self.spelling.guess, guesses)) if self.spelling else guesses

    def predict(self, x: Value) -> Guess:
        """Answers one input, as `predict_all` does."""
        return self.predict_all([x])[0]


def _by_path(params: Any) -> dict[str, Any]:
    return {jax.tree_util.keystr(path): leaf for path, leaf in jax.tree.leaves_with_path(params)}


def _fields(learner: Any, name: str) -> dict[str, Any]:
    """Returns a built-in learner's plain settings, so that a later default cannot change it."""
    if is_own(name) or not dataclasses.is_dataclass(learner):
        return {}
    fields = {f.name: getattr(learner, f.name) for f in dataclasses.fields(learner) if f.init}
    return {key: value for key, value in fields.items() if isinstance(value, int | float | str)}


def _write_packed(path: Path, tree: dict[str, Any]) -> str:
    """Writes arrays or bytes by their names, and returns the file's checksum."""
    write_atomically(path, packed := serialization.msgpack_serialize(dict(tree)))
    return hashlib.sha256(packed).hexdigest()


def _read_packed(path: Path, checksum: str | None) -> dict[str, Any]:
    packed = path.read_bytes()
    if checksum not in (None, hashlib.sha256(packed).hexdigest()):
        raise ValueError(f"{path.name} has changed since it was saved")
    return serialization.msgpack_restore(packed)


def save_learner(path: Path, saved: SavedLearner) -> None:
    """Stores a learner. `learner.json` comes last, so a folder that has it is whole."""
    path.mkdir(parents=True, exist_ok=True)
    (path / DESCRIPTION).unlink(missing_ok=True)
    description = {
        "format_version": FORMAT_VERSION,
        "cell": saved.cell,
        "revisions": saved.revisions,
        "tokens": saved.vocabulary.tokens,
        "kinds": saved.spelling and kinds_to_json(saved.spelling.kinds),
        "candidates": saved.candidates,
    }
    if isinstance(saved.model, Network):
        network, widths = saved.model, (saved.model.input_width, saved.model.output_width)
        arrays = {key: np.asarray(leaf) for key, leaf in _by_path(network.params).items()}
        programs = exported.programs(network.learner, network.params, widths)
        description |= {
            "params_sha256": _write_packed(path / _PARAMS, arrays),
            "programs_sha256": _write_packed(path / _PROGRAMS, programs) if programs else None,
            "arrays": list(arrays),
            "fields": _fields(network.learner, saved.cell["learner"]),
            "input_width": network.input_width,
            "output_width": network.output_width,
            "takes_steps": isinstance(network, SteppingNetwork),
        }
    else:
        write_atomically(path / _THEORY, saved.model.to_json())
    write_atomically(path / DESCRIPTION, json.dumps(description) + "\n")


def _find_one(path: Path) -> Path:
    found = [*path.glob(DESCRIPTION)] or sorted(path.glob(f"models/*/{DESCRIPTION}"))
    if not found:
        raise UserError(
            f"{path} holds no saved learner. Give the folder of a few-shot sweep that ran with "
            "--save_learners, or one in its models/"
        )
    if len(found) > 1:
        raise UserError(
            f"{path} holds {len(found)} learners; give one, such as {found[0].parent}. "
            f"Its models/ has {_listed([file.parent.name for file in found])}"
        )
    return found[0].parent


def _with_present_code(
    folder: Path, stored: dict[str, Any], arrays: dict[str, Any]
) -> tuple[Any, Any]:
    """Returns the learner as its code builds it now, and the arrays as its parameters."""
    name, widths = stored["cell"]["learner"], (stored["input_width"], stored["output_width"])
    learner: Any = find_learner(name)(len(stored["tokens"]))
    if stored.get("takes_steps"):
        learner = for_steps(learner)
    if stored["fields"]:
        learner = dataclasses.replace(learner, **stored["fields"])
    # The parameters say which of its two models a pointer is, also if the user's code built it.
    if is_earlier := isinstance(learner, PointerLearner) and "['marks']" not in arrays:
        learner = dataclasses.replace(learner, any_length=False)
    batch = Examples(*(np.zeros((1, width), np.int32) for width in widths))
    like = jax.eval_shape(learner.init, jax.random.key(0), batch)
    wanted = _by_path(like)
    if jax.tree.map(np.shape, arrays) != jax.tree.map(np.shape, wanted):
        raise UserError(
            f"{folder}: the saved parameters do not fit the learner {name} as its code stands; "
            "restore the code that trained it, or train it again with --recompute_older"
        )
    if learner_revision(name) != stored["revisions"]["learner"] and not is_earlier:
        logging.getLogger(__name__).warning(
            "%s: the code of the learner %s has changed since it was trained", folder, name
        )
    return learner, jax.tree.unflatten(jax.tree.structure(like), [arrays[key] for key in wanted])


def _has_its_code(stored: dict[str, Any]) -> bool:
    try:
        find_learner(name := stored["cell"]["learner"])
        return learner_revision(name) == stored["revisions"]["learner"]
    except UserError:
        return False


def _load_network(folder: Path, stored: dict[str, Any], vocabulary: Vocabulary) -> Network:
    """Prefers the learner's code, which can also train it, if that is the code that saved it."""
    arrays = _read_packed(folder / _PARAMS, stored.get("params_sha256"))
    if (checksum := stored.get("programs_sha256")) and not _has_its_code(stored):
        learner: Any = exported.from_programs(_read_packed(folder / _PROGRAMS, checksum))
        params = [arrays[key] for key in stored["arrays"]]
    else:
        learner, params = _with_present_code(folder, stored, arrays)
    kind = SteppingNetwork if stored.get("takes_steps") else Network
    widths = stored["input_width"], stored["output_width"]
    return kind(learner, jax.device_put(params), vocabulary, *widths)


def _load_spelling(stored: dict[str, Any]) -> Spelling | None:
    if not (kinds := stored.get("kinds")):
        return None
    if any("classes" in entry for entry in kinds["entries"]):
        find("task", stored["cell"]["task"])  # Its module defines the dataclasses.
    return Spelling(kinds_from_json(kinds))


def load_learner(path: str | os.PathLike[str]) -> SavedLearner:
    """Loads what a cell of `experiments.fewshot` learned.

    Your own learner, candidates and dataclasses are imported by their modules' names, so load only
    folders that you trust.

    Args:
        path: a folder in a sweep's `models/`, or a sweep that has only one.

    Returns:
        The learner, whose `predict(x)` gives an `output` and a `confidence`.

    Raises:
        ValueError: the folder holds no learner or several, is damaged, or is of a later format.

    >>> load_learner("runs/sort").predict([3, 1, 2]).output  # doctest: +SKIP
    (1, 2, 3)
    """
    folder = _find_one(Path(path).expanduser())
    stored = read_versioned(folder / DESCRIPTION, FORMAT_VERSION)
    try:
        vocabulary = Vocabulary(stored["tokens"])
        spelling, names = _load_spelling(stored), tuple(stored.get("candidates", ()))
        if stored["cell"]["learner"] == THEORY:
            text, candidates = (folder / _THEORY).read_text("utf-8"), find_candidates(names)
            if names and candidates_revision(names) != stored["revisions"]["candidates"]:
                logging.getLogger(__name__).warning(
                    "%s: the code of its candidates has changed since it was saved", folder
                )
            model: Network | Theory = Theory.from_json(text, candidates=candidates)
        else:
            model = _load_network(folder, stored, vocabulary)
        return SavedLearner(model, vocabulary, stored["cell"], stored["revisions"], spelling, names)
    except UserError:
        raise
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{folder} is damaged ({type(error).__name__}: {error})") from error
