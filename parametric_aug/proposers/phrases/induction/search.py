"""Runs the steps of the induction, and prices the grammar that they give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from parametric_aug.examples import Pair, Token
from parametric_aug.proposers.hypothesis import MOST_WRONG, Fit
from parametric_aug.proposers.phrases.chart import LONGEST_SENTENCE
from parametric_aug.proposers.phrases.counts import Counts
from parametric_aug.proposers.phrases.grammar import PhraseGrammar
from parametric_aug.proposers.phrases.induction.alignment import align
from parametric_aug.proposers.phrases.induction.brackets import find_brackets
from parametric_aug.proposers.phrases.induction.held_out import validated
from parametric_aug.proposers.phrases.induction.lexicon import find_lexicon
from parametric_aug.proposers.phrases.induction.patterns import Pattern, find_patterns
from parametric_aug.proposers.phrases.induction.references import find_clauses
from parametric_aug.proposers.phrases.induction.trees import find_trees
from parametric_aug.proposers.phrases.induction.wordings import with_rules
from parametric_aug.proposers.phrases.reader import Reader, WholeRule
from parametric_aug.proposers.phrases.rules import Phrase, filled
from parametric_aug.values.noise import Dataset

_MOST_PATTERNS = 4000
"""How many of the commonest patterns are read. SLOG has about 2,400."""

_GLANCE = 100
"""How many outputs are searched for brackets before the search starts. Far fewer match by chance."""

_USABLE = 1 / 3
"""The least share of the examples that must have a pattern, and then a tree."""

_SHARING = 2 / 3
"""The most meanings for each example. With more, the outputs share too few phrases."""

_IDIOMATIC, _HOPELESS = 0.1, 0.7
"""Two levels of the expected share of errors on new examples. Above the first, an example that the
rules get wrong is likelier an idiom than a wrong label. Above the second, there is no grammar."""

_Examples = Sequence[tuple[Pattern, Phrase]]


def _covers(patterns: Sequence[Pattern], pairs: Sequence[Pair]) -> bool:
    return sum(len(pattern.inputs) for pattern in patterns) >= max(_USABLE * len(pairs), 2)


def _is_text(patterns: Sequence[Pattern], lexicon: Mapping[Token, Token]) -> bool:
    """With no fixed or translated word, it is a list function, which the laws describe better."""
    has_fixed = any(word is not None for pattern in patterns for word in pattern.frame)
    return has_fixed or any(word != token for word, token in lexicon.items())


def _counts(examples: _Examples) -> Counts:
    return Counts.of([(tree, pattern.inputs) for pattern, tree in examples])


def _parsed(reader: Reader, pairs: Sequence[Pair]) -> Iterator[tuple[Pattern, Phrase]]:
    """Yields the patterns of examples that had none, such as `a cat saw a cat`, by parsing them."""
    found: dict[Phrase, Pattern] = {}
    for x, y in pairs[:: 1 + len(pairs) // _MOST_PATTERNS]:
        for output, tree, _ in reader.readings(x)[:1]:
            slots = tree.positions()
            if output == y and all(x[at] in reader.lexicon for at in slots):
                frame = tuple(None if at in slots else word for at, word in enumerate(x))
                found.setdefault(
                    tree, Pattern(frame, reader.written(tree) or (), [])
                ).inputs.append(x)
    return ((pattern, tree) for tree, pattern in found.items())


def _induced(pairs: Sequence[Pair]) -> tuple[Reader, _Examples] | None:
    """Returns the rules for phrases, and the patterns that they came from with their trees."""
    lexicon = find_lexicon(pairs)
    patterns = [p for p in find_patterns(pairs, lexicon) if len(p.frame) <= LONGEST_SENTENCE]
    if not _covers(patterns, pairs) or not _is_text(patterns, lexicon):
        return None
    patterns = patterns[:_MOST_PATTERNS]
    clauses = find_clauses([pattern.template for pattern in patterns], LONGEST_SENTENCE)
    examples = find_trees(patterns, clauses)
    meanings = {phrase.meaning for _, tree in examples for phrase in tree.walk()}
    size = sum(len(pattern.inputs) for pattern, _ in examples)
    if not examples or len(meanings) > _SHARING * size:
        return None
    trees = align([(pattern.inputs[0], tree) for pattern, tree in examples])
    examples = [(p, tree) for (p, _), tree in zip(examples, trees, strict=True) if tree]
    rules, trees = with_rules([t for _, t in examples], [len(p.inputs) for p, _ in examples])
    examples = [(p, tree) for (p, _), tree in zip(examples, trees, strict=True) if tree]
    if not _covers([pattern for pattern, _ in examples], pairs):
        return None
    first = Reader(lexicon, rules, _counts(examples), clauses)
    known = {x for pattern in patterns for x in pattern.inputs}
    examples += _parsed(first, [pair for pair in pairs if pair[0] not in known])
    return replace(first, counts=_counts(examples)), examples


def _whole_rules(reader: Reader, examples: _Examples, keeps_idioms: bool) -> Iterator[WholeRule]:
    """Yields a rule for each pattern, unless one example has it and the other rules disagree."""
    for (frame, template, inputs), tree in examples:
        x = inputs[0]
        is_kept = keeps_idioms or len(inputs) > 1
        if is_kept or any(
            r.output == filled(template, reader.tokens(x)) for r in reader.readings(x)[:1]
        ):
            places = tuple(
                (child, (phrase.rule, slot))
                for phrase in tree.walk()
                for slot, child in enumerate(phrase.children)
                if isinstance(child, int)
            )
            yield WholeRule(frame, template, places, len(inputs))


def _bits(reader: Reader, examples: _Examples, data: Dataset) -> float:
    """Returns the cost of the lexicon and the rules, and of the patterns that they would miss."""
    bits = sum(1 + data.naming_bits * (word != token) for word, token in reader.lexicon.items())
    per_token = sum(data.literal_bits.values()) / sum(len(data.pairs[i][1]) for i in data.order)
    meanings = dict.fromkeys(rule.meaning for rule in reader.rules)
    tokens = sum(len(meaning.template) for meaning in meanings)
    tokens += reader.error * sum(len(pattern.template) for pattern, _ in examples)
    return bits + per_token * tokens + data.naming_bits * len(reader.rules)


def has_brackets(data: Dataset) -> bool:
    """Returns whether a sample of the outputs has tokens that match as brackets do."""
    outputs = [data.pairs[index][1] for index in data.order[:: 1 + len(data.order) // _GLANCE]]
    return len(outputs) > _GLANCE / 4 and bool(find_brackets(list(filter(None, outputs))).closers)


def search_phrases(data: Dataset) -> list[Fit]:
    """Returns the phrase grammar of some examples, if they have one.

    >>> said = {"ate": "EAT", "slept": "SLEEP", "ran": "RUN"}
    >>> rows = [(who, verb) for who in ("Ann", "Bob", "Cy") for verb in said][1:]
    >>> data = Dataset([((who, verb, "."), (said[verb], "(", who, ")")) for who, verb in rows])
    >>> search_phrases(data)[0].hypothesis.answer(("Ann", "ate", "."))
    ('EAT', '(', 'Ann', ')')
    """
    pairs = [data.pairs[index] for index in data.order]
    if not (induced := _induced(pairs)):
        return []
    reader, examples = validated(*induced), induced[1]
    # By Good and Turing, a new example has a new pattern as often as an example is alone in its own.
    sizes = [len(pattern.inputs) for pattern, _ in examples]
    if (expected := reader.error * sizes.count(1) / sum(sizes)) > _HOPELESS:
        return []
    whole_rules = list(_whole_rules(reader, examples, expected > _IDIOMATIC))
    grammar = PhraseGrammar(replace(reader, whole_rules=whole_rules))
    wrong = data.wrong(data.order, grammar.answer_all([x for x, _ in pairs]))
    if len(wrong) > MOST_WRONG * len(pairs):
        return []
    return [Fit(grammar, _bits(reader, examples, data), wrong)]
