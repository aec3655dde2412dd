"""The cells of `experiments.fewshot`: split, augment, train, score and keep."""

import functools
import logging
import math
import shutil
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path
from typing import Any, cast

import jax

from experiments.candidates import candidates_revision, find_candidates
from experiments.fewshot import parts, scoring, spelling, stepping, tensorboard
from experiments.fewshot.examples import CellExamples, task_split
from experiments.fewshot.mixing import extra_copies, most_extra_copies
from experiments.fewshot.networks import Network, decode_together
from experiments.fewshot.options import FewShotOptions
from experiments.fewshot.own_code import is_own
from experiments.fewshot.saved import DESCRIPTION, SavedLearner, load_learner, save_learner
from experiments.fewshot.spelled import SpelledExamples, typed_split
from experiments.fewshot.stream import StreamTrainer
from experiments.fewshot.typed_tasks import TypedTask, typed_task
from experiments.io.storage.atomic import write_json_lines
from experiments.runner.interface import Experiment, Outcome, Row, Training
from experiments.runner.names import Cell, digest, label
from experiments.runner.revisions import Revisions
from experiments.runner.settings import unless_default
from parametric_aug import (
    AUGMENTERS,
    Augmentation,
    Examples,
    Laws,
    NewExample,
    Theory,
    Vocabulary,
    augment,
    infer,
)
from parametric_aug.augmenters import ORACLE, make_problem
from parametric_aug.augmenters.interface import NoAugmentation
from parametric_aug.augmenters.swaps import Swaps
from parametric_aug.candidates import LONG
from parametric_aug.examples import Pair, Token, Tokens, tokens_in
from parametric_aug.learners.training import Trainer, TrainingSet

_MAX_VOCAB_FOR_CONFUSION = 40


def _keys(cell: Cell) -> jax.Array:
    """Returns the augmenter's key and the learner's."""
    return jax.random.split(jax.random.key(cell["seed"]))


def _predictions_path(model_path: Path) -> Path:
    return model_path.parents[1] / "predictions" / f"{model_path.name}.jsonl"


def _write_predictions(model_path: Path, model: Network | Theory, split: CellExamples) -> None:
    path = _predictions_path(model_path)
    path.parent.mkdir(exist_ok=True)
    write_json_lines(path, scoring.prediction_rows(model, split))


@dataclass(frozen=True)
class FewShot(FewShotOptions, Experiment):
    """Cells are `task, shots, augmenter, learner, seed`."""

    @property
    def _switches(self) -> dict[str, Any]:
        return {"uniform_inputs": self.uniform_inputs, "trust_labels": self.trust_labels}

    def settings(self) -> dict[str, Any]:
        """See `Experiment`. What is kept changes no result, so it is no setting."""
        user = self.user_data
        later = ("vocab_size", "train_lengths", "augment_lengths", "test_lengths", *self._switches)
        unlabelled = (
            {"inputs_fingerprint": digest(user.unlabelled)} if user and user.unlabelled else {}
        )
        return {
            "experiment": "fewshot",
            "steps": self.steps,
            "batch_size": self.batch_size,
            "per_length": self.per_length,
            "fill_lengths": self.fill_lengths,
            "assume": self.assume,
            "examples_fingerprint": user and digest(user.train),
            "test_examples_fingerprint": user and user.test and digest(user.test),
            "holdout": user.holdout if user and not user.test else None,
            **unlabelled,
        } | unless_default(self, *later, "candidates", "traces", "stream")

    def blank_row(self, cell: Cell) -> Row:
        """See `Experiment`."""
        return dict.fromkeys(("accuracy", "accuracy_by_length", "label_precision"))

    def revisions(self, cell: Cell) -> Revisions:
        """See `Experiment`."""
        found = dict(parts.revisions(cell, from_file=self.user_data is not None))
        if is_typed := self.is_typed(cell):
            found["spelling"] = spelling.REVISION
        may_be_long = is_typed or self._longest_input > LONG
        if isinstance(AUGMENTERS.get(cell["augmenter"]), Swaps) and may_be_long:
            found["long_inputs"] = Swaps.revision_on_long_inputs
        has_theory = parts.takes_candidates(cell["augmenter"]) or cell["learner"] == parts.THEORY
        if self.traces and cell["learner"] != parts.THEORY:
            found["traces"] = f"{stepping.REVISION}.{Laws.revision}"
        if self.candidates and has_theory:
            found["candidates"] = candidates_revision(self.candidates)
        return found

    def typed_task(self, cell: Cell) -> TypedTask | None:
        """Returns the cell's task, if it is the user's own and takes typed values."""
        return typed_task(cell["task"]) if is_own(cell["task"]) and not self.user_data else None

    def is_typed(self, cell: Cell) -> bool:
        """Whether the cell's examples are typed values, which a network gets spelled in tokens."""
        return bool(self.typed_task(cell) or (self.user_data and self.user_data.spelling))

    @functools.cached_property
    def _longest_input(self) -> int:
        user = self.user_data
        return max((len(x) for x, _ in user.train) if user else self.train_lengths)

    def group(self, cell: Cell) -> Hashable:
        """See `Experiment`. The cells of a task are padded to common shapes."""
        return cell["task"], cell["learner"]

    def split(self, cell: Cell) -> CellExamples:
        """Returns the cell's examples."""
        if (user := self.user_data) and user.spelling:
            size = SpelledExamples.of((), (), user.spelling).size
            train, test, _ = user.split(cell["shots"], cell["seed"], size)
            return SpelledExamples.of(train, test, user.spelling)
        if user:
            return user.split(cell["shots"], cell["seed"])
        sizes = self.vocab_size, self.train_lengths, self.test_lengths
        if task := self.typed_task(cell):
            return typed_split(task, cell["shots"], cell["seed"], *sizes)
        return task_split(cell["task"], cell["shots"], cell["seed"], *sizes)

    def _alphabet(self, split: CellExamples) -> set[Token]:
        is_uniform = not self.user_data and not isinstance(split, SpelledExamples)
        return set(range(self.vocab_size)) if is_uniform else split.input_tokens()

    def _request(self, split: CellExamples) -> dict[str, Any]:
        """Returns the augmenter's options. Of the test set they hold only the inputs' tokens."""
        return {
            "alphabet": self._alphabet(split),
            "per_length": self.per_length,
            "fill_lengths": self.fill_lengths,
            # The lengths of typed values are not those of their spellings.
            "lengths": None if isinstance(split, SpelledExamples) else self.augment_lengths,
        }

    def augment(self, cell: Cell, split: CellExamples) -> Augmentation:
        """Returns the cell's new examples."""
        name, request = cell["augmenter"], self._request(split)
        key, unlabelled = _keys(cell)[0], self.user_data and self.user_data.unlabelled
        if isinstance(split, SpelledExamples) and name == ORACLE:
            lengths = self.augment_lengths or self.train_lengths
            return split.oracle(key, lengths, self.per_length, self.vocab_size)
        candidates = find_candidates(self.candidates) if parts.takes_candidates(name) else ()
        augmenter = parts.find_augmenter(
            name, self.assume, split.function or list, candidates=candidates, **self._switches
        )
        if unlabelled and isinstance(augmenter, Laws):
            request = {"alphabet": request["alphabet"], "inputs": unlabelled}
        if isinstance(split, SpelledExamples) and parts.takes_candidates(name):
            given = split.spelling.values(split.train)
            if unlabelled:
                request = {"inputs": list(map(split.spelling.input, unlabelled))}
            else:
                request |= {"alphabet": None, "lengths": self.augment_lengths}
            new = split.spelled(augment(key, given, augmenter, **request))
        else:
            given = list(split.train)
            new = augment(key, given, augmenter, **request)
        return new

    def prepare(self, cell: Cell, model_path: Path) -> Training | Outcome:
        """See `Experiment`."""
        split = self.split(cell)
        return self._learn(_Augmented(self, cell, model_path, split, self.augment(cell, split)))

    def is_host_bound(self, cell: Cell) -> bool:
        """See `Experiment`. Only the paper's augmenters run on the device."""
        augmenter = AUGMENTERS.get(cell["augmenter"])
        is_quick = hasattr(augmenter, "many") or isinstance(augmenter, NoAugmentation)
        return cell["learner"] == parts.THEORY or not is_quick

    def precompute(self, cell: Cell, model_path: Path) -> Outcome | dict[str, Any]:
        """See `Experiment`. It is the new examples, or all of a cell that trains no network."""
        if cell["learner"] == parts.THEORY:
            return cast(Outcome, self.prepare(cell, model_path))
        new = self.augment(cell, self.split(cell))
        return vars(new) | {"details": dict(new.details)}

    def prepare_from(
        self, cell: Cell, model_path: Path, precomputed: dict[str, Any]
    ) -> Training | Outcome:
        """See `Experiment`."""
        made = [
            NewExample(tuple(x), tuple(y), tuple(s), c) for x, y, s, c in precomputed["examples"]
        ]
        new = replace(Augmentation(**precomputed), examples=made)
        return self._learn(_Augmented(self, cell, model_path, self.split(cell), new))

    def prepare_many(
        self, cells: Sequence[Cell], model_paths: Sequence[Path]
    ) -> Sequence[Training | Outcome]:
        """See `Experiment`. Each of the paper's augmenters does all its cells under `vmap`."""
        splits, by_augmenter = list(map(self.split, cells)), defaultdict(list)
        for index, cell in enumerate(cells):
            by_augmenter[cell["augmenter"]].append(index)
        new: dict[int, Augmentation] = {}
        for name, indices in by_augmenter.items():
            if len(indices) > 1 and (many := getattr(parts.find_augmenter(name), "many", None)):
                keys = [_keys(cells[i])[0] for i in indices]
                asked = [make_problem(splits[i].train, **self._request(splits[i])) for i in indices]
                new.update(zip(indices, many(keys, asked), strict=True))
            else:
                new.update((i, self.augment(cells[i], splits[i])) for i in indices)
        return [
            self._learn(_Augmented(self, cell, model_paths[i], splits[i], new[i]))
            for i, cell in enumerate(cells)
        ]

    def _widths(
        self, cell: Cell, split: CellExamples, pairs: Sequence[Pair], are_whole: bool
    ) -> tuple[int, int]:
        """Returns padded widths that the cells of a task share, and with them one compilation."""
        longest = 0
        if not are_whole:
            typical: Sequence[Pair] = ()
        elif self.user_data:
            typical = self.user_data.train
        elif isinstance(split, SpelledExamples):
            typical = split.train
        else:
            longest = max([*self.train_lengths, *(self.augment_lengths or ())])
            typical = [(x, y) for x, y in split.test if len(x) <= longest]
        if is_own(cell["learner"]):  # It may have a parameter for each place in the input.
            longest = max(longest, *(len(x) for x, _ in split.test))
        inputs, outputs = (max(1, *map(len, side)) for side in zip(*pairs, *typical, strict=True))
        return max(inputs, longest), outputs

    def _learn(self, augmented: "_Augmented") -> Training | Outcome:
        cell, split, new = augmented.cell, augmented.split, augmented.new
        pairs, alphabet = [*split.train, *new.pairs], self._alphabet(split)
        vocabulary = Vocabulary(tokens_in(pairs) | alphabet)
        if cell["learner"] == parts.THEORY:
            options = {"candidates": find_candidates(self.candidates), **self._switches}
            if isinstance(split, SpelledExamples):
                theory = infer(split.spelling.values(pairs), **options)
            else:
                theory = infer(pairs, alphabet=alphabet, assume=self.assume, **options)
            return augmented.outcome(theory, vocabulary)
        if self.traces:
            steps, count = stepping.training_pairs(self._theory(cell, split), pairs, cell["seed"])
            remarks = {"traced_examples": count, "no_steps": not count}
            augmented = replace(augmented, remarks=remarks)
            if count:
                return self._training_on_steps(augmented, steps, vocabulary)
        elif self.stream and parts.takes_assumptions(cell["augmenter"]) and new.examples:
            return self._training_on_stream(augmented, pairs, vocabulary)
        return self._training(augmented, pairs, vocabulary)

    def _training(
        self, augmented: "_Augmented", pairs: Sequence[Pair], vocabulary: Vocabulary
    ) -> Training:
        cell, split = augmented.cell, augmented.split
        room = max(len(self._new_lengths(split)) * self.per_length, len(augmented.new.examples))
        given = len(split.train)
        if self.user_data:  # A task keeps to the paper, which draws every example equally often.
            pairs = [*pairs, *extra_copies(split.train, augmented.new)]
            given += most_extra_copies(given, room)
        rows = room + math.ceil(given / 256) * 256  # Cells of one shape share a compilation.
        learner = parts.find_learner(cell["learner"])(len(vocabulary))
        network = Network(learner, None, vocabulary, *self._widths(cell, split, pairs, True))
        return self._training_of(network, augmented, pairs, rows)

    def _training_on_steps(
        self, augmented: "_Augmented", steps: Sequence[Pair], vocabulary: Vocabulary
    ) -> Training:
        cell, vocabulary = augmented.cell, Vocabulary({*vocabulary.tokens, *tokens_in(steps)})
        learner = stepping.for_steps(parts.find_learner(cell["learner"])(len(vocabulary)))
        widths = self._widths(cell, augmented.split, steps, False)
        network = stepping.SteppingNetwork(learner, None, vocabulary, *widths)
        return self._training_of(network, augmented, steps, stepping.ROWS)

    def _training_on_stream(
        self, augmented: "_Augmented", pairs: Sequence[Pair], vocabulary: Vocabulary
    ) -> Training:
        theory = self._theory(augmented.cell, augmented.split)
        vocabulary = Vocabulary({*vocabulary.tokens, *theory.vocabulary.tokens})
        augmented = replace(augmented, remarks={"streamed": True, "test_overlap": None})
        fixed = self._training(augmented, pairs, vocabulary)
        lengths = tuple(sorted({len(x) for x, _ in augmented.new.pairs}))
        stream = StreamTrainer(
            **vars(fixed.trainer), theory=theory, lengths=lengths, vocabulary=vocabulary
        )
        return fixed._replace(trainer=stream)

    def _training_of(
        self, network: Network, augmented: "_Augmented", pairs: Sequence[Pair], rows: int
    ) -> Training:
        ids = [(network.vocabulary.ids(x), network.vocabulary.ids(y)) for x, y in pairs]
        examples = Examples.from_pairs(ids, network.input_width, network.output_width)
        trainer = Trainer(network.learner, self.steps, self.batch_size)
        data, finish = TrainingSet.of(examples, rows), _Finish(augmented, network)
        return Training(trainer, _keys(augmented.cell)[1], data, finish)

    def _new_lengths(self, split: CellExamples) -> Collection[int]:
        return self.augment_lengths or {split.size(x) for x, _ in split.train}

    def _theory(self, cell: Cell, split: CellExamples) -> Theory:
        """Returns the theory that the cell's augmenter, or else `laws`, finds in the examples."""
        name = cell["augmenter"] if parts.takes_assumptions(cell["augmenter"]) else "laws"
        candidates = find_candidates(self.candidates) if parts.takes_candidates(name) else ()
        laws = parts.find_augmenter(name, self.assume, candidates=candidates, **self._switches)
        problem = make_problem(split.train, **self._request(split))
        return cast(Laws, laws).infer(problem.pairs, problem.alphabet or None)

    def finish_many(self, trainings: Sequence[Training], params: Sequence[Any]) -> list[Outcome]:
        """See `Experiment`. All the networks decode their test sets under one `vmap`."""
        finishes = [cast(_Finish, training.finish) for training in trainings]
        if len(finishes) == 1 or self.traces:
            return [finish(trained) for finish, trained in zip(finishes, params, strict=True)]
        networks = [replace(f.untrained, params=p) for f, p in zip(finishes, params, strict=True)]
        tests = [finish.augmented.split.test for finish in finishes]
        limits = list(map(scoring.decoding_limit, networks, tests))
        decoded = decode_together(networks, [[x for x, _ in test] for test in tests], max(limits))
        return [
            finish.augmented.outcome(network, network.vocabulary, [y[:limit] for y in outputs])
            for finish, network, limit, outputs in zip(
                finishes, networks, limits, decoded, strict=True
            )
        ]

    def export(self, record: dict[str, Any], folder: Path, model_path: Path) -> None:
        """See `Experiment`. A cell that is already done gives its logs and predictions too."""
        if self.tensorboard:
            tensorboard.write_logs(folder / "tensorboard" / model_path.name, record)
        if not self.save_predictions or _predictions_path(model_path).exists():
            return
        cell, stored = record["cell"], record["rows"][0].get("revisions", {})
        # Other code for the task would give other test examples, and for the learner other answers.
        changed = any(stored.get(p) != self.revisions(cell).get(p) for p in ("task", "learner"))
        if changed or not (model_path / DESCRIPTION).exists():
            logging.getLogger(__name__).warning(
                "%s: no predictions, as it saved no learner or its code has changed since; "
                "run it again in another --out_dir",
                label(cell),
            )
        else:
            _write_predictions(model_path, load_learner(model_path).model, self.split(cell))


@dataclass(frozen=True)
class _Augmented:
    """A cell that has its new examples. `remarks` go into its row."""

    experiment: FewShot
    cell: Cell
    model_path: Path
    split: CellExamples
    new: Augmentation
    remarks: Row = field(default_factory=dict)

    def outcome(
        self,
        model: Network | Theory,
        vocabulary: Vocabulary,
        outputs: scoring.Outputs | None = None,
    ) -> Outcome:
        """Scores and keeps a network or a theory. `outputs` are its test answers, if known."""
        experiment, split = self.experiment, self.split

        def answer(inputs: list[Tokens]) -> scoring.Outputs:
            if isinstance(model, Network):
                return model.decode(inputs, scoring.decoding_limit(model, split.test))
            return [guess.output for guess in split.guesses(model, inputs)]

        outputs = outputs or answer([x for x, _ in split.test])
        row = scoring.result_row(split, self.new, outputs) | self.remarks
        details = scoring.details(split, self.new, outputs)
        if isinstance(model, Network):
            row["learner_config"] = repr(model.learner) if is_dataclass(model.learner) else None
        else:
            row["learner_config"], details["theory"] = None, model.summary()
            unsaid = (line for line in model.unused_lines if line not in row["report"])
            row["report"] = "\n".join([row["report"], *unsaid])
        is_copy = split.function and self.cell["task"] == "copy"
        if is_copy and experiment.vocab_size <= _MAX_VOCAB_FOR_CONFUSION:
            details["confusion"] = scoring.confusion(split, experiment.vocab_size, answer)
        saved = SavedLearner(model, vocabulary, self.cell, experiment.revisions(self.cell))
        if isinstance(split, SpelledExamples):
            saved = replace(saved, spelling=split.spelling)
        self._keep(replace(saved, candidates=experiment.candidates * isinstance(model, Theory)))
        return Outcome([row], details)

    def _keep(self, saved: SavedLearner) -> None:
        # What an earlier run of this cell kept would not match its new result.
        shutil.rmtree(self.model_path, ignore_errors=True)
        shutil.rmtree(self.model_path.parents[1] / "tensorboard" / self.model_path.name, True)
        _predictions_path(self.model_path).unlink(missing_ok=True)
        if self.experiment.save_learners:
            save_learner(self.model_path, saved)
        if self.experiment.save_predictions:
            _write_predictions(self.model_path, saved.model, self.split)


@dataclass(frozen=True)
class _Finish:
    """A `Training.finish` whose parts `finish_many` can reach."""

    augmented: _Augmented
    untrained: Network

    def __call__(self, params: Any) -> Outcome:
        network = replace(self.untrained, params=params)
        return self.augmented.outcome(network, network.vocabulary)
