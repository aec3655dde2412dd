"""A `Theory`: the hypotheses that fit some examples, each with its weight."""

import itertools
import math
import operator
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from parametric_aug.domains.spelled_text import are_character_lists
from parametric_aug.examples import Examples, Pair, Tokens, Value, Vocabulary, shown, tokens_in
from parametric_aug.inputs import InputModel
from parametric_aug.inputs.lists import ListModel
from parametric_aug.inputs.strings import StringModel
from parametric_aug.proposers.answers import answers_of
from parametric_aug.proposers.hypothesis import MOST_WRONG
from parametric_aug.proposers.laws.symmetries import symmetries_of
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.theory import generation, storage
from parametric_aug.theory.asking import usefulness
from parametric_aug.theory.confidence.critic import Critic, Search
from parametric_aug.theory.confidence.pool import MAX_POOL
from parametric_aug.theory.input_models import Formats, input_model
from parametric_aug.theory.label_kinds import LabelKind
from parametric_aug.theory.made_up import TextMaker, ValueMaker
from parametric_aug.theory.posterior import Belief
from parametric_aug.theory.shortfall import shortfall, why_few
from parametric_aug.theory.verdicts import Committee, Verdict
from parametric_aug.traces import Step, is_mark, run
from parametric_aug.values.frozen import checked, thawed
from parametric_aug.values.kind import Kind
from parametric_aug.values.noise import Dataset, pair_order
from parametric_aug.values.recognition import Kinds, are_characters

if TYPE_CHECKING:  # Only `sample` needs JAX, which is slow to import.
    import jax

    from parametric_aug.theory.sampling import PoolSampler, ProgramSampler

_PROBES = 300
_POOL, _PROGRAM_POOL = 2000, 10_000
"""How many examples `sample` labels on the host for one length. A program labels them faster."""

_RIVALS_SHOWN = 3
_Input = TypeVar("_Input")


class Guess(NamedTuple):
    """A theory's answer for one input.

    Attributes:
        output: the likeliest output, or `None` if no hypothesis gives one.
        confidence: the chance that it is right.
    """

    output: Value | None
    confidence: float


class Answer(NamedTuple):
    """A `Guess`, with the reason if the theory is not sure of it.

    Attributes:
        output: the likeliest output, or `None` if no hypothesis gives one.
        confidence: the chance that it is right.
        reason: the gravest doubt, in a line for a user, or `None` if the answer is sure.
    """

    output: Value | None
    confidence: float
    reason: str | None

    @property
    def sure(self) -> bool:
        """Whether the confidence is `SURE` or more."""
        return self.reason is None


class Reason(str):
    """Why a theory is not sure. The class tells it from an output that is a string too."""


class Rival(NamedTuple):
    """Another hypothesis that fits, in words, with its posterior probability."""

    description: str
    weight: float


@dataclass(frozen=True, eq=False, repr=False)
class Theory:
    """What some examples say about the function behind them. `infer` makes one.

    Attributes:
        pairs: the examples, with a tuple for each list.
        alphabet: the tokens or the characters that new inputs may hold. Other values have none.
        beliefs: the hypotheses that are kept, with their weights, the heaviest first.
        saving: the bits that the best saves over having no theory.
        exhausted: whether the search used up its budget. A larger one may then find more.
        assumed: the laws that the user stated.
        formats: those of the lists in the inputs, from which `input_model` is built.
        kinds: the kinds of value that the inputs and the outputs are.
        unused: for each primitive or candidate of yours that no kept hypothesis uses, the reason.
        bits: the cost of the best hypothesis.
        groups: names each sizeable group of the unlabelled inputs that has no example.
    """

    pairs: Sequence[Pair]
    alphabet: Tokens
    beliefs: Sequence[Belief]
    saving: float
    exhausted: bool
    assumed: tuple[str, ...] = ()
    formats: Formats = ()
    kinds: Kinds = Kinds(Kind(), Kind())  # noqa: RUF009
    unused: Mapping[str, str] = field(default_factory=dict)
    bits: float = 0.0
    groups: frozenset[str] = frozenset()
    _samplers: dict[int, "ProgramSampler | PoolSampler"] = field(default_factory=dict, init=False)

    def __getstate__(self) -> dict[str, object]:
        state = {k: v for k, v in vars(self).items() if k not in ("_maker", "_committee")}
        return state | {"_samplers": {}}  # These three hold compiled code, and are made again.

    @property
    def is_text(self) -> bool:
        """Whether it takes and gives strings. Their tokens are then their characters."""
        return self.kinds.are_text

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Numbers the alphabet and the examples' tokens. `sample` gives these ids."""
        if self.pairs and not self.kinds.are_tokens and not self.is_text:
            raise ValueError("only lists of tokens and text have ids; use make_examples instead")
        pairs = [("".join(x), y) for x, y in self.pairs] if self.is_text else self.pairs
        return Vocabulary(tokens_in(pairs) | set(self.alphabet))

    @cached_property
    def input_model(self) -> InputModel:
        """What the inputs look like. New inputs, probes and questions are drawn from it."""
        return input_model(self.kinds, self.pairs, self.alphabet, self.formats)

    @property
    def supported(self) -> bool:
        """Whether some hypothesis is likelier than "none of these", and fits most examples."""
        if not self.beliefs or sum(belief.weight for belief in self.beliefs) < 0.5:
            return False
        return len(self.beliefs[0].exceptions) <= MOST_WRONG * len(set(self.pairs))

    @cached_property
    def _overruled(self) -> tuple[int, ...]:
        """The examples that most of the weight gets wrong, with every copy of each."""
        blame: dict[Pair, float] = defaultdict(float)
        for belief in self.beliefs if self.supported else ():
            for index in belief.exceptions:
                blame[self.pairs[index]] += belief.weight
        return tuple(index for index, pair in enumerate(self.pairs) if blame.get(pair, 0) > 0.5)

    @cached_property
    def suspects(self) -> tuple[int, ...]:
        """The indices of the examples that it takes to be mislabelled."""
        are_slips = self._overruled and self._committee.critic.exceptions.are_suspects
        return self._overruled if are_slips else ()

    @cached_property
    def unexplained(self) -> tuple[int, ...]:
        """The indices of the examples that it gets wrong, though their labels may well be right."""
        return () if self.suspects else self._overruled

    @cached_property
    def _trusted(self) -> list[Pair]:
        suspects = set(self.suspects)
        return sorted((p for i, p in enumerate(self.pairs) if i not in suspects), key=pair_order)

    @property
    def _on_words(self) -> bool:
        return bool(self.beliefs) and self.beliefs[0].hypothesis.on_words

    @cached_property
    def _keeps_to_format(self) -> bool:
        """Whether `input_model` decides which inputs are well-formed, and no grammar does.

        A grammar can compose its words in ways that no template has. That is what is wanted where
        a word is shown alone, or where the examples are too diverse for a few templates.
        """
        if not self._on_words:
            return True
        if self.beliefs[0].hypothesis.knows_inputs:
            return False
        return self.input_model.is_complete and all(len(x) > 1 for x, _ in self.pairs)

    @cached_property
    def uses_input_model(self) -> bool:
        """Whether new inputs come from `input_model`, and not from the phrases of a grammar.

        A word-by-word translation takes its words in any order, so the format says more about its
        inputs. But no format can place a word that is only ever shown alone.
        """
        if self._keeps_to_format:
            return True
        placed = {word for x, _ in self.pairs if len(x) > 1 for word in x}
        are_placed = self._has_characters or all(placed.issuperset(x) for x, _ in self.pairs)
        return self.beliefs[0].hypothesis.is_word_by_word and are_placed

    @cached_property
    def _committee(self) -> Committee:
        # The user vouches for a stated law on every list, whatever its format.
        formatted = self._keeps_to_format and not self.input_model.uniform and not self.assumed
        data = Dataset(self.pairs, self.alphabet, kinds=self.kinds)
        data.order.sort(key=lambda index: pair_order(self.pairs[index]))
        search, model = Search(self.bits, self.saving, self.exhausted), self.input_model
        critic = Critic(self.beliefs, data, search, model if formatted else None, self.groups)
        return Committee(self.beliefs, self.kinds, critic, bool(self.assumed))

    def is_unlike_examples(self, x: Any) -> bool:
        """Returns whether an input lacks the examples' format, which lowers the confidence."""
        return self._committee.critic.is_unlike(self.kinds.input.take(x))

    def agrees(self, output: Any, label: Any) -> bool:
        """Returns whether an output, or `None`, counts as a label. Floats have a tolerance."""
        kind = self.kinds.output
        return output is not None and kind.same(kind.take(output), kind.take(label))

    def _reason(self, x: Value, verdict: Verdict) -> str | None:
        if verdict.is_sure or self.supported:
            return self._committee.reason(x, verdict)
        return "no theory was found"

    def _given(self, output: Value | None) -> Any:
        return None if output is None else self.kinds.output.give(output)

    def predict(self, x: Any) -> Guess:
        """Returns the likeliest output for an input, and the chance that it is right.

        Raises:
            TypeError: the input is not of the examples' kind.
        """
        return self.predict_all([x])[0]

    def predict_all(self, xs: Iterable[Any]) -> list[Guess]:
        """Returns `predict` for each input, and is much faster than a loop."""
        verdicts = self._committee.verdicts(self.kinds.take_inputs(xs))
        return [Guess(self._given(verdict.output), verdict.confidence) for verdict in verdicts]

    def _label(self, xs: Sequence[Value]) -> list[Value | None]:
        verdicts = self._committee.verdicts(xs)
        return [v.output if v.is_sure else None for v in verdicts]

    def label(self, xs: Iterable[Any]) -> list[Any]:
        """Returns the output for each input on which the theory is sure, or else `None`."""
        return list(map(self._given, self._label(self.kinds.take_inputs(xs))))

    def answer(self, xs: Iterable[Any]) -> list[Answer]:
        """Returns `predict_all`, with the reason for each answer that is not sure."""
        taken = self.kinds.take_inputs(xs)
        return [
            Answer(self._given(verdict.output), verdict.confidence, self._reason(x, verdict))
            for x, verdict in zip(taken, self._committee.verdicts(taken), strict=True)
        ]

    def label_or_explain(self, xs: Iterable[Any]) -> list[Any]:
        """Returns each sure output, and else a `Reason`. `answer` keeps the two apart."""
        return [Reason(reason) if reason else output for output, _, reason in self.answer(xs)]

    def _best_output(self, x: Value) -> Value | None:
        return self.beliefs[0].hypothesis.answer(x) if self.beliefs else None

    def trace(self, x: Any) -> list[Step]:
        """Returns the steps of the best hypothesis on an input, each after those that it uses.

        A step has an `expression` and its `value`, and the last value is the output. A program has
        a step for each part outside its loops, a grammar one for each phrase, and any other
        hypothesis just one. The list is empty if there is no output. Unlike `label`, it does not
        say whether the theory is sure.
        """
        if (output := self._best_output(x := self.kinds.input.take(x))) is None:
            return []
        *earlier, last = self.beliefs[0].hypothesis.trace(x, output)
        if not self.kinds.are_tokens:
            earlier = [Step(expression, thawed(value)) for expression, value in earlier]
        return [*earlier, Step(last.expression, self._given(output))]

    def rewrites(self, x: Any) -> list[Pair]:
        """Returns the trace of a list of tokens as examples, on which any learner can train.

        `parametric_aug.traces.run` then lets the learner take the steps. The list is empty if the
        best hypothesis has no output or is neither a program nor a grammar, and if `run` would not
        reach the output by these steps, as where they are too many.

        Raises:
            ValueError: the examples are not lists of tokens, or a token is a mark of `traces`.
        """
        if not self.kinds.are_tokens:
            raise ValueError("only lists of tokens have rewrites; use trace instead")
        if (output := self._best_output(x := self.kinds.input.take(x))) is None:
            return []
        if marks := list(filter(is_mark, (*x, *output))):
            raise ValueError(f"the token {marks[0]!r} has a meaning in rewrites; rename it")
        table = self.beliefs[0].hypothesis.rewrites(x, self._has_characters) or {}
        (taken,) = run(lambda calls: map(table.get, calls), [x])
        return list(table.items()) if taken.output == output else []

    @cached_property
    def _has_characters(self) -> bool:
        return are_character_lists(self.kinds, self.pairs)

    def with_pool(self, unlabelled: Iterable[Any]) -> "Theory":
        """Returns the theory that `infer` gives with these `unlabelled` inputs, with no search."""
        return self._with_groups(self._groups_in(unlabelled))

    def _groups_in(self, unlabelled: Iterable[Any]) -> frozenset[str]:
        taken = map(self.kinds.input.admitted, map(checked, itertools.islice(unlabelled, MAX_POOL)))
        pool = Counter(x for x in taken if x is not None)
        return self._committee.critic.groups_in(pool) if pool else frozenset()

    def _with_groups(self, groups: frozenset[str]) -> "Theory":
        return self if groups == self.groups else replace(self, groups=groups)

    def _label_in_vocabulary(self, xs: Sequence[Tokens]) -> list[Tokens | None]:
        known, alphabet = set(self.vocabulary.tokens), set(self.alphabet)
        return [
            y if y is not None and known.issuperset(y) and alphabet.issuperset(x) else None
            for x, y in zip(xs, self._label(xs), strict=True)
        ]

    def _proposals(self, rng: random.Random) -> Iterator[Tokens] | None:
        if self.uses_input_model:
            return None
        return self.beliefs[0].hypothesis.propose(rng, self._trusted)

    @cached_property
    def is_from_text(self) -> bool:
        """Whether its examples are strings, or lists of characters that have a format."""
        takes_characters = self.kinds.are_tokens and are_characters(x for x, _ in self.pairs)
        return self.is_text or (takes_characters and not self.input_model.uniform)

    @cached_property
    def _maker(self) -> TextMaker | ValueMaker:
        given, model = sorted(self.pairs, key=pair_order), self.input_model
        if self.is_from_text and isinstance(model, ListModel | StringModel):
            return TextMaker(given, self._trusted, model)
        return ValueMaker(given, self.kinds, model)

    def make_examples(self, seed: int, lengths: Sequence[int], count: int) -> list[Pair]:
        """Returns up to `count` examples of each length, with new inputs on which it is sure.

        It runs on the host. The inputs have the examples' format, so a length that the format
        cannot have gets none. Outputs that are lists hold only tokens of the vocabulary. The length
        of a row of columns is their number, that of a record is its longest list's, and that of any
        other value is 1. From text, a value is copied only as one of a closed set of categories.
        docs/text.md has the rule.

        Warns:
            UserWarning: a length gets fewer than `count`. The message gives the reason.
        """
        made = self._examples(seed, lengths, count)
        counts = Counter(self.kinds.input.size(x) for x, _ in made)
        for length in (length for length in lengths if counts[length] < count):
            message = f"{counts[length]} of {count} examples of length {length}"
            warnings.warn(
                f"make_examples gives {message}, as {self._why_few(length)}", stacklevel=2
            )
        return [(self.kinds.input.give(x), self.kinds.output.give(y)) for x, y in made]

    def _why_few(self, length: int) -> str:
        if not self.supported:
            return "no theory was found"
        if not self.uses_input_model:
            return "the grammar is sure of no more sentences that are so long"
        return why_few(self.input_model, self._explain, length)

    def _examples(self, seed: int, lengths: Sequence[int], count: int) -> list[Pair]:
        return [pair for part in self._examples_in_parts(seed, lengths, count) for pair in part]

    def _examples_in_parts(
        self, seed: int, lengths: Sequence[int], count: int
    ) -> Iterator[list[Pair]]:
        are_tokens, model = self.kinds.are_tokens, self.input_model
        if not self.supported or (are_tokens and not self.alphabet):
            return
        rng, label = random.Random(seed), self._label_in_vocabulary if are_tokens else self._label
        given = sorted(self.pairs, key=pair_order)
        if proposals := self._proposals(rng):
            yield generation.from_proposals(proposals, label, given, lengths, count)
        elif isinstance(model, ListModel) and not self.is_from_text:
            for length in filter(None, lengths):
                yield generation.of_length(rng, label, given, model, length, count)
        else:
            yield from self._maker.in_parts(rng, label, lengths, count)

    def sample(
        self, key: "jax.Array", batch_size: int, length: int
    ) -> tuple[Examples, "jax.Array"]:
        """Draws fresh labelled examples. It is pure, so it runs under `jit`, `vmap` and `scan`.

        Args:
            key: a PRNG key.
            batch_size: how many examples. It is a Python integer, as it sets a shape.
            length: the length of each input, likewise.

        Returns:
            The examples as ids of `vocabulary`, and which of them are valid. An example is valid
            if the theory is sure of it and its output holds only tokens of the vocabulary. The
            others have an empty output, and must not be trained on.

        Warns:
            UserWarning: few rows of this length can be valid, or the format has no such length.
                It is given once for a length, with the reason.
        """
        batch_size, length = operator.index(batch_size), operator.index(length)
        if batch_size < 1 or length < 1:
            raise ValueError(f"batch_size and length must be at least 1, not {batch_size, length}")
        if self.is_text and not isinstance(self.pairs[0][0], str):
            raise ValueError("a row of columns is no list of ids; use make_examples instead")
        if length not in self._samplers:
            self._samplers[length] = self._sampler(length)
        return self._samplers[length](key, batch_size)

    def _sampler(self, length: int) -> "ProgramSampler | PoolSampler":
        from parametric_aug.theory.sampling import pool_sampler, program_sampler

        vocabulary, uniform = self.vocabulary, self.input_model.uniform
        compiles = self.supported and self.alphabet and uniform and not self.assumed
        setting = (self._committee, vocabulary, self.alphabet, length)
        if compiles and (sampler := program_sampler(*setting)):
            self._warn_of_few(length, None)
            return sampler
        quick = self.beliefs and isinstance(self.beliefs[0].hypothesis, Program)
        pool = self._examples(0, [length], _PROGRAM_POOL if quick else _POOL)
        known = set(vocabulary.tokens)
        pool = [(x, y) for x, y in pool if known.issuperset(y)]
        # The format may allow no other inputs. Examples of text are never copied, though.
        if self.supported and self._committee.model and not self.is_from_text:
            given = [pair for pair in dict.fromkeys(self._trusted) if len(pair[0]) == length]
            labels = self._label_in_vocabulary([x for x, _ in given])
            pool += [pair for pair, y in zip(given, labels, strict=True) if y == pair[1]]
        self._warn_of_few(length, len(pool))
        label, swappable = self._label_in_vocabulary, self.alphabet if uniform else ()
        return pool_sampler(pool, self.beliefs, label, vocabulary, swappable, length)

    def _explain(self, xs: Sequence[Tokens]) -> list[str]:
        """Returns the reason for each of the inputs that gives no valid example."""
        known = set(self.vocabulary.tokens) if self.alphabet else None
        return [
            reason or "an output token is not in the vocabulary"
            for y, _, reason in self.answer(xs)
            if reason or (known is not None and not known.issuperset(y or ()))
        ]

    def _warn_of_few(self, length: int, pool: int | None) -> None:
        if self.uses_input_model:
            message = shortfall(self.input_model, self._explain, length, pool)
        else:
            reason = "the grammar is sure of no new sentence that is so long"
            message = None if pool else f"no valid row at length {length}, as {reason}"
        if message:
            warnings.warn(f"sample gives {message}", stacklevel=4)

    @property
    def best(self) -> str | None:
        """The likeliest hypothesis, where `x` is the input. `None` if there is none."""
        return self.beliefs[0].hypothesis.describe() if self.beliefs else None

    @property
    def rivals(self) -> list[Rival]:
        """The other hypotheses that fit about as well, and differ on some well-formed inputs."""
        others = () if self.assumed else self.beliefs[1:]
        if others and not self.input_model.uniform and not self._on_words:
            hypotheses = [belief.hypothesis for belief in self.beliefs]
            best, *rows = answers_of(hypotheses, self._probes, self.kinds)
            others = [belief for belief, row in zip(others, rows, strict=True) if row != best]
        return [Rival(belief.hypothesis.describe(), belief.weight) for belief in others]

    @cached_property
    def _probes(self) -> list[Tokens]:
        if proposals := self._proposals(random.Random(0)):
            return list(itertools.islice(proposals, _PROBES))
        probes = self.input_model.probes(_PROBES)
        if self._has_characters:  # Such a format allows the 31st of April, so drop what is no date.
            return list(filter(LabelKind([x for x, _ in self.pairs]).is_possible, probes))
        return probes

    @cached_property
    def symmetries(self) -> list[str]:
        """The symmetries that the best hypothesis obeys on a few hundred random inputs."""
        if not self.beliefs or self._on_words or not self.kinds.are_tokens:
            return []
        inputs = [x for x in self._probes if len(x) <= 32] or self._probes
        return symmetries_of(self.beliefs[0].hypothesis, inputs, self.vocabulary.tokens)

    @cached_property
    def question(self) -> Any:
        """A new input whose label would help most: one on which the hypotheses are most divided."""
        given, alphabet, kind = {x for x, _ in self.pairs}, set(self.alphabet), self.kinds.input
        inputs = [x for x in self._probes if x not in given]
        inputs = list(filter(alphabet.issuperset, inputs)) if self.kinds.are_tokens else inputs
        rated = [
            (-round(verdict.dissent, 3), round(verdict.confidence, 2), kind.size(x), number)
            for number, (x, verdict) in enumerate(
                zip(inputs, self._committee.verdicts(inputs), strict=True)
            )
        ]
        return kind.give(inputs[min(rated)[-1]]) if rated else None

    def ask(self, unlabelled: Iterable[_Input]) -> _Input | None:
        """Returns the one of some inputs whose label would help most.

        Args:
            unlabelled: inputs. They are read in batches, so an iterator may be long. Each batch
                joins the pool, so every sizeable group of it is asked about until it has a label.

        Returns:
            That input as it was given, or `None` if each is an example or gets a sure answer.
        """
        given, remaining = {x for x, _ in self.pairs}, iter(unlabelled)
        best, chosen = -math.inf, None
        while batch := list(itertools.islice(remaining, MAX_POOL)):
            rows = zip(self.kinds.take_inputs(batch), batch, strict=True)
            new = [(x, original) for x, original in rows if x not in given]
            xs = [x for x, _ in new]
            pooled = self._with_groups(self.groups | self._groups_in(xs))
            for score, index in usefulness(pooled._committee, self.kinds.input, xs):
                if score > best:
                    best, chosen = score, new[index][1]
        return chosen

    @property
    def unused_lines(self) -> list[str]:
        """`unused`, as a sentence for each."""
        return [f"{name} is of no use here: {reason}" for name, reason in self.unused.items()]

    def summary(self) -> str:
        """Returns the best hypothesis and its support in a line, then any rules and `unused`."""
        headline, *rules = str(self.best).splitlines()
        if self.assumed:
            parts = [f"stated: {self.best}"]
        elif not self.beliefs:
            parts = ["no hypothesis explains the examples"]
        else:
            wrong, total = len(self.beliefs[0].exceptions), len(set(self.pairs))
            parts = [
                "too little evidence; at best, " * (not self.supported) + headline,
                *(self.symmetries if isinstance(self.beliefs[0].hypothesis, Program) else ()),
                f"{total - wrong} examples agree and {wrong} conflict",
                f"saves {self.saving:.0f} bits",
            ]
            if self.unexplained:
                parts.append("it overrules a label that may well be right, so check it")
            if (lists := self._committee.critic.lists) and not lists.shows_repeats:
                parts.append("no input repeats a token, so it is less sure of one that does")
        if self.exhausted:
            parts.append("the search used up its budget, so it may have missed a hypothesis")
        return "\n".join(["; ".join(parts), *rules, *self.unused_lines])

    def describe(self) -> str:
        """Returns the explanation in full: the summary, format, suspects, rivals and question."""
        lines = [self.summary()]
        if self.uses_input_model:
            lines.append(f"inputs: {self.input_model}")
        for index in self.suspects[:_RIVALS_SHOWN]:
            x, y = self.pairs[index]
            expected = self.predict(x).output
            instead = "" if expected is None else f", where it expects {shown(expected)}"
            lines.append(f"suspect: example {index}, {shown(x)} -> {shown(y)}{instead}")
        if len(self.suspects) > _RIVALS_SHOWN:
            lines.append(f"and {len(self.suspects) - _RIVALS_SHOWN} more suspects")
        if self.unexplained:
            some = ", ".join(map(str, self.unexplained[: 4 * _RIVALS_SHOWN]))
            more = ", ..." * (len(self.unexplained) > 4 * _RIVALS_SHOWN)
            lines.append(f"not explained, though they may well be right: examples {some}{more}")
        lines += [f"rival ({r.weight:.1%}): {r.description}" for r in self.rivals[:_RIVALS_SHOWN]]
        if self.question is not None:
            lines.append(f"the label that would help most: {shown(self.question)}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe()

    def __repr__(self) -> str:
        return f"<Theory of {len(self.pairs)} examples: {self.best}>"

    def to_python(self) -> str:
        """Returns source that defines `f(x)` as the best hypothesis.

        `f` takes one input, and gives no confidence. It agrees with `label` wherever that answers.
        Beside the standard library, it imports your own primitives, candidates and dataclasses from
        their modules, and `regex` if it has to count the characters of an Indic script or the like.

        Raises:
            ValueError: there is no hypothesis, it is a law with no closed form, or a primitive
                of yours can be neither imported nor copied.
        """
        if not self.beliefs:
            raise ValueError("no hypothesis explains the examples, so there is nothing to export")
        return self.beliefs[0].hypothesis.to_python()

    def to_json(self) -> str:
        """Returns the theory, with its examples, as versioned JSON."""
        return storage.dumps(storage.Fields(*(getattr(self, f) for f in storage.Fields._fields)))

    @classmethod
    def from_json(
        cls,
        text: str | bytes,
        *,
        dsl: DSL | None = None,
        candidates: Iterable[Callable[..., Any]] = (),
    ) -> "Theory":
        """Returns the theory that `to_json` wrote.

        A file holds no code. So `dsl` must have any primitives of your own, `candidates` must be
        those that `infer` was given, and any dataclass must be defined or imported already.

        Raises:
            ValueError: it is no saved theory, or it no longer agrees with its own examples.
        """
        return cls(*storage.loads(text, dsl, list(candidates)))
