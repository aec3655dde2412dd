"""Makes new examples from your own, and trains nothing.

python -m experiments.augment --examples=mine.csv --out_dir=augmented
python -m experiments.augment --examples=mine.csv --inputs=unlabelled.csv --out_dir=augmented
python -m experiments.augment --examples=mine.csv --out_format=prompts --traces --out_dir=augmented
python -m experiments.augment --examples=german-train-low --format=unimorph --augmenter=spans \\
    --out_format=same --out_dir=augmented
"""

import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from absl import flags

from experiments import augmenter_flags, cli
from experiments.augmenter_flags import TAKE_ASSUMPTIONS, check_assumptions, searching
from experiments.errors import UserError, check_choice
from experiments.io.reading import flags as file_flags
from experiments.io.reading.examples import ExampleFile, distinct_examples, read_by_form
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import MAX_EXAMPLES, Options, Row
from experiments.io.reading.unlabelled import check_spelled_alike, stream_inputs
from experiments.io.storage.atomic import json_lines
from experiments.io.storage.paths import local_or_bucket, local_path, opened
from experiments.io.writing import augmented, prompts
from experiments.io.writing.same_form import as_bytes, as_many_as_fit
from experiments.text_or_tokens import AS_TEXT, could_be_text
from parametric_aug import AUGMENTERS, Augmentation, Laws, Theory
from parametric_aug.augmenters import in_parts, make_problem, needs_tokens
from parametric_aug.augmenters.interface import Key, Problem
from parametric_aug.augmenters.laws import Labeller
from parametric_aug.examples import Pair, Tokens, Value, shown
from parametric_aug.filling.pool import spread_sample
from parametric_aug.sources.steps import quotation_warning
from parametric_aug.theory.validation import cross_validate
from parametric_aug.values.frozen import frozen

_COMMON_FLAGS = ("examples", "out_dir", "inputs", "out_format", "augmenter", "per_length")
_OUT_FORMATS = ("jsonl", "same", "prompts")
_SUSPECTS_SHOWN = 10


@dataclass(frozen=True)
class _Settings:
    """What to make of each file."""

    augmenter: str
    laws: Laws | None
    inputs: Path | None
    per_length: int
    fill_lengths: bool
    seed: int
    folds: int
    out_format: str
    traces: bool

    @property
    def same_form(self) -> bool:
        return self.out_format == "same"


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("examples", "", "Files of examples. docs/files.md has the formats.", **on)
    flags.DEFINE_string("out_dir", None, "A folder or a bucket's URL, for the new examples.", **on)
    flags.DEFINE_string(
        "out_format",
        "jsonl",
        "jsonl, with each example's origin; the same as its file; or prompts for a language model.",
        **on,
    )
    flags.DEFINE_bool("traces", False, "With prompts, put the steps before each answer.", **on)
    flags.DEFINE_string("augmenter", "laws", f"One of {', '.join(AUGMENTERS)}.", **on)
    flags.DEFINE_integer("seed", 0, "Seeds the choice of new examples.", 0, cli.MAX_INT, **on)
    flags.DEFINE_integer("folds", 4, "Parts to leave out in turn, or 0 for no check.", 0, 100, **on)
    augmenter_flags.define_flags(values)
    file_flags.define_flags(values)


def _settings(values: flags.FlagValues) -> _Settings:
    name, laws = check_choice("augmenter", values.augmenter, AUGMENTERS), None
    if isinstance(augmenter := AUGMENTERS[name], Laws):
        laws = replace(augmenter, **augmenter_flags.theory_options(values))
    for flag in (*augmenter_flags.THEORY_FLAGS, "inputs", "traces"):
        if values[flag].value and not laws:
            raise UserError(f"--{flag} works with --augmenter={' or '.join(TAKE_ASSUMPTIONS)} only")
    if laws and laws.symmetries_only and laws.candidates:
        raise UserError("--candidates works with --augmenter=laws only")
    for flag in ("per_length", "fill_lengths"):
        if values.inputs and values[flag].present:
            raise UserError(f"--{flag} has no use with --inputs, which are all labelled; omit it")
    if values.inputs and len(cli.names(values, "examples")) > 1:
        raise UserError("--inputs goes with one file of --examples")
    if values.folds == 1:
        raise UserError("--folds=1 would leave out every example; give 0, or 2 or more")
    out_format = check_choice("--out_format", values.out_format, _OUT_FORMATS)
    if values.traces and out_format != "prompts":
        raise UserError("--traces goes with --out_format=prompts")
    inputs = local_path(values.inputs, "inputs") if values.inputs else None
    shared = values.per_length, values.fill_lengths, values.seed, values.folds
    return _Settings(name, laws, inputs, *shared, out_format, values.traces)


def _survey_inputs(
    path: Path, options: Options, given: ExampleFile, same_form: bool
) -> tuple[int, list[Value]]:
    """Returns the number of inputs, and a sample of them as the theory's pool.

    It reads the whole file once, so that a bad row is refused before any work is done.
    """
    count = 0

    def checked_inputs() -> Iterator[Value]:
        nonlocal count
        for rows in stream_inputs(path, options, warns=True):
            if not options.kinds:
                check_spelled_alike(path, rows, given.pairs)
            if (count := count + len(rows)) > MAX_EXAMPLES and same_form:
                raise UserError(
                    f"{path}: --out_format=same takes up to {MAX_EXAMPLES:,} inputs; omit it, as "
                    "JSON Lines are written as they come"
                )
            yield from (row.input for row in rows)

    sample = spread_sample(checked_inputs())
    return count, sample


def _print_validation(file: Path, given: ExampleFile, laws: Laws, settings: _Settings) -> None:
    """Says how well theories of some of the examples predict the others."""
    if len(given.pairs) < 2:
        print(f"{file}: with one example, none can be left out to test the theory")
        return
    with searching(f"{file.name}: leaving examples out") as progress:
        fit = replace(laws, progress=progress).infer
        result = cross_validate(given.pairs, fit, settings.folds, settings.seed)
    print(
        f"{file}: right on {result.right} of {result.held_out} examples that were left out, in "
        f"{result.folds} fold{'s' * (result.folds > 1)}; sure of {result.sure}, and right on "
        f"{result.sure_and_right} of those",
        flush=True,
    )


@dataclass(frozen=True)
class _Traced(Laws):
    """Gives each part its theory as `details["traced"]`, so the steps need no second search."""

    found: list[Theory] = field(default_factory=list)

    def infer(self, pairs: Sequence[Pair], alphabet: Tokens | None = None) -> Theory:
        self.found.append(super().infer(pairs, alphabet))
        return self.found[-1]

    def parts(self, key: Key, problem: Problem) -> Iterator[Augmentation]:
        for part in super().parts(key, problem):
            yield replace(part, details={**part.details, "traced": self.found[-1]})


class _Making:
    """A file's new examples, made as they are asked for. `count` and `last` tell of them after."""

    def __init__(self, file: Path, given: ExampleFile, settings: _Settings) -> None:
        self._file, self._given, self._settings = file, given, settings
        self.count, self.last = 0, Augmentation([], "")

    def __iter__(self) -> Iterator[Augmentation]:
        import jax  # It is slow to import, and `--help` should not wait for it.

        settings, name = self._settings, self._file.name
        problem = make_problem(
            self._given.pairs,
            per_length=settings.per_length,
            fill_lengths=settings.fill_lengths,
            as_tokens=needs_tokens(settings.laws or AUGMENTERS[settings.augmenter]),
        )
        key = jax.random.key(settings.seed)
        with searching(f"{name}: searching") as progress:
            laws = settings.laws and replace(settings.laws, progress=progress)
            if laws and settings.traces:
                parts = _Traced(**vars(laws)).parts(key, problem)
            else:
                parts = in_parts(key, problem, laws or AUGMENTERS[settings.augmenter])
            first = [next(parts)]
        with searching(f"{name}: making examples") as progress:
            for done, self.last in enumerate(itertools.chain(first, parts), 1):
                yield self.last
                self.count += len(self.last.examples)
                progress(done / len(problem.lengths))


def _write(
    source: ParsedFile,
    given: ExampleFile,
    results: Iterable[Augmentation],
    settings: _Settings,
    paths: list[Path],
) -> int:
    """Saves the new examples, and returns how many of them the file's form cannot hold."""
    if not settings.same_form:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        parts = (
            prompts.json_rows(source, part.pairs, part.details.get("traced"))
            if settings.out_format == "prompts"
            else augmented.json_rows(source, given, part, settings.augmenter)
            for part in results
        )
        augmented.write_stamped(paths[0], json_lines(itertools.chain.from_iterable(parts)))
        return 0
    pairs = [frozen(pair) for result in results for pair in result.pairs]
    texts, count = as_many_as_fit(source, pairs)
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for path, text in zip(paths, texts, strict=True):
        augmented.write_stamped(path, as_bytes(source, path.name, text))
    return len(pairs) - count


def _labelled(
    labeller: Labeller, batches: Iterable[list[Row]], total: int, traced: Theory | None
) -> Iterator[Augmentation]:
    done = 0
    with searching("labelling") as progress:
        for rows in batches:
            made = labeller.label([row.input for row in rows])
            yield Augmentation(made, "", details={"traced": traced})
            progress((done := done + len(rows)) / total)


def _print_suspects(file: Path, given: ExampleFile, indices: Iterable[int]) -> None:
    suspects = sorted(indices, key=given.lines.__getitem__)
    for index in suspects[:_SUSPECTS_SHOWN]:
        x, y = given.pairs[index]
        print(f"  {file}, line {given.lines[index]} may be mislabelled: {shown(x)} -> {shown(y)}")
    if others := [str(given.lines[index]) for index in suspects[_SUSPECTS_SHOWN:]]:
        print(f"  So may lines {', '.join(others)}.")


def _command(values: flags.FlagValues) -> int:
    settings = _settings(values)
    files = [local_path(file, "examples") for file in cli.names(values, "examples")]
    if not values.out_dir:
        raise UserError("--out_dir is needed")
    place = local_or_bucket(values.out_dir, "out_dir")
    # Every file is read and checked first, so a bad one means that nothing is written.
    options = Options(**file_flags.from_flags(values))
    takes_text = bool(settings.laws and not settings.laws.symmetries_only)
    read = [
        augmenter_flags.read_for_theory(file, options, values)
        if takes_text
        else read_by_form(file, options)
        for file in files
    ]
    options = read[0].alike(options)  # Unlabelled inputs go with one file, and are read as it is.
    sources = list({tuple(s.paths): s for s in read}.values())  # A pair may be named twice.
    contents = [distinct_examples(source) for source in sources]
    for source, given in zip(sources, contents, strict=True):
        if not takes_text:
            augmenter_flags.check_tokens(source, f"--augmenter={settings.augmenter}")
        check_assumptions(
            values.assume, given.pairs, f"{source.paths[0]}: ", given.lines, values.trust_labels
        )
    pool, laws = settings.inputs, settings.laws
    total, sample = (
        _survey_inputs(pool, options, contents[0], settings.same_form) if pool else (0, [])
    )
    with opened(place) as out_dir:
        names = [augmented.file_names(source, settings.out_format) for source in sources]
        targets = [[out_dir / name for name in group] for group in names]
        augmented.check_targets(sources, targets, [pool] if pool else [])
        for source, given, paths in zip(sources, contents, targets, strict=True):
            file = source.paths[0]
            if laws and settings.folds:
                _print_validation(file, given, laws, settings)
            if laws and pool:
                with searching(f"{file.name}: searching") as progress:
                    theory = replace(laws, progress=progress).infer(given.pairs).with_pool(sample)
                labeller, suspects = Labeller(theory), theory.suspects
                traced = theory if settings.traces else None
                results = _labelled(labeller, stream_inputs(pool, options), total, traced)
                lost = _write(source, given, results, settings, paths)
                count, report = labeller.labelled, f"{labeller.tally()}\n{labeller.report()}"
            else:
                making = _Making(file, given, settings)
                lost = _write(source, given, making, settings, paths)
                traced = making.last.details.get("traced")
                count, report = making.count, making.last.report
                suspects = making.last.details.get("suspects", ())
            names_shown = " and ".join(
                f"{values.out_dir.rstrip('/')}/{path.name}" for path in paths
            )
            print(f"{file}: {count - lost} new examples in {names_shown}")
            print(textwrap.indent(report, "  "))
            if lost:
                print(f"  left out {lost} that this form cannot hold; --out_format=jsonl keeps all")
            if traced and count and (warning := quotation_warning(traced)):
                print(f"  warning: {warning}")
            if laws and not count and could_be_text(source):
                print(f"  {AS_TEXT}")
            _print_suspects(file, given, suspects)
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments, _COMMON_FLAGS)


if __name__ == "__main__":
    cli.start(main)
