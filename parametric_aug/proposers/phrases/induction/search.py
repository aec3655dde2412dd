"""Runs the steps of the induction, and prices the grammar that they give."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from parametric_aug.examples import Pair, Token
from parametric_aug.proposers.hypothesis import MOST_WRONG, Fit
from parametric_aug.proposers.phrases.chart import LONGEST_SENTENCE
from parametric_aug.proposers.phrases.clauses import CLOSE, OPEN
from parametric_aug.proposers.phrases.counts import NO_RULE, Counts, Place
from parametric_aug.proposers.phrases.grammar import PhraseGrammar
from parametric_aug.proposers.phrases.induction.alignment import align
from parametric_aug.proposers.phrases.induction.gate import has_ties
from parametric_aug.proposers.phrases.induction.held_out import validated
from parametric_aug.proposers.phrases.induction.lexicon import find_lexicon
from parametric_aug.proposers.phrases.induction.nesting import Nesting, find_nesting
from parametric_aug.proposers.phrases.induction.patterns import Pattern, find_patterns
from parametric_aug.proposers.phrases.induction.references import find_clauses
from parametric_aug.proposers.phrases.induction.trees import find_trees
from parametric_aug.proposers.phrases.induction.variants import with_variants
from parametric_aug.proposers.phrases.induction.wordings import with_rules
from parametric_aug.proposers.phrases.reader import Reader, WholeRule
from parametric_aug.proposers.phrases.rules import Phrase, filled
from parametric_aug.values.noise import Dataset

_MOST_PATTERNS = 4000
"""How many of the commonest patterns are read. SLOG has about 2,400."""

_USABLE = 1 / 3
"""The least share of the examples that must have a pattern, and then a tree."""

_SHARING = 2 / 3
"""The most meanings for each example. With more, the outputs share too few phrases."""

_MOST_MEANINGS, _MOST_SLOTS = 200, 7
"""These bound the time of a parse. GeoQuery has about 70 meanings, and COGS 4 slots in a rule."""

_MOST_CELLS = 20_000_000
"""The most words times patterns without a tree. It bounds the memory."""

_IDIOMATIC, _NO_GRAMMAR = 0.1, 0.7
"""Two levels of the expected share of errors on new examples. Above the first, an example that the
rules get wrong is likelier an idiom than a wrong label. Above the second, there is no grammar."""

_Examples = Sequence[tuple[Pattern, Phrase]]


def _size(patterns: Iterable[Pattern]) -> int:
    return sum(len(pattern.inputs) for pattern in patterns)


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
        if not (tree := reader.parse_giving(x, y)):
            continue
        slots, wordings = tree.positions(), reader.counts.wordings
        # With a word twice, a forced parse can give the right output for the wrong reason.
        is_plain = all((p.rule, p.wording) in wordings for p in tree.walk() if p.order)
        if is_plain and all(x[at] in reader.lexicon for at in slots):
            frame = tuple(None if at in slots else word for at, word in enumerate(x))
            found.setdefault(tree, Pattern(frame, reader.written(tree) or (), [])).inputs.append(x)
    return ((pattern, tree) for tree, pattern in found.items())


def _with_small_rules(examples: _Examples) -> _Examples:
    """Returns the examples whose trees have only common meanings with few slots."""
    uses = Counter(
        p.meaning for _, tree in examples for p in tree.walk() if len(p.children) <= _MOST_SLOTS
    )
    common = {meaning for meaning, _ in uses.most_common(_MOST_MEANINGS)}
    return [(p, tree) for p, tree in examples if all(one.meaning in common for one in tree.walk())]


def induce(
    pairs: Sequence[Pair], lexicon: Mapping[Token, Token], patterns: Sequence[Pattern]
) -> tuple[Reader, _Examples]:
    """Returns the rules for phrases, and the patterns that they came from with their trees.

    There are none of either if the outputs share too few phrases.
    """
    nothing: tuple[Reader, _Examples] = Reader(lexicon, [], _counts([])), []
    short = [pattern for pattern in patterns if len(pattern.frame) <= LONGEST_SENTENCE]
    read = short[:_MOST_PATTERNS]
    templates = [pattern.template for pattern in read if pattern.template]
    clauses = find_clauses(templates, LONGEST_SENTENCE)
    nesting = Nesting({OPEN: CLOSE}, 0) if clauses else find_nesting(templates)
    examples = _with_small_rules(with_variants(find_trees(read, clauses, nesting), lexicon))
    meanings = {phrase.meaning for _, tree in examples for phrase in tree.walk()}
    if _size(p for p, _ in examples) < max(_USABLE * len(pairs), len(meanings) / _SHARING, 1):
        return nothing
    trees = align([(pattern.inputs[0], tree) for pattern, tree in examples])
    examples = [(p, tree) for (p, _), tree in zip(examples, trees, strict=True) if tree]
    rules, trees = with_rules([t for _, t in examples], [len(p.inputs) for p, _ in examples])
    if not (examples := [(p, tree) for (p, _), tree in zip(examples, trees, strict=True) if tree]):
        return nothing
    first = Reader(lexicon, rules, _counts(examples), clauses, is_delimited=bool(nesting.closers))
    known = {x for pattern in patterns for x in pattern.inputs}
    examples += _parsed(first, [pair for pair in pairs if pair[0] not in known])
    return validated(replace(first, counts=_counts(examples)), examples), examples


def _places(tree: Phrase) -> tuple[tuple[int, Place], ...]:
    return tuple(
        (child, (phrase.rule, slot))
        for phrase in tree.walk()
        for slot, child in enumerate(phrase.children)
        if isinstance(child, int)
    )


def _with_whole_rules(
    reader: Reader, examples: _Examples, others: Sequence[Pattern], keeps_idioms: bool
) -> Reader:
    """Adds a rule for each pattern. One that a single example has may be a wrong label.

    Args:
        reader: has the rules for phrases.
        examples: the patterns with trees.
        others: those without. The places of their words are named by their neighbours.
        keeps_idioms: whether to trust a single example against the rules for phrases.
    """

    def is_kept(pattern: Pattern) -> bool:
        x = pattern.inputs[0]
        if keeps_idioms or len(pattern.inputs) > 1:
            return True
        return bool(reader.parse_giving(x, filled(pattern.template, reader.tokens(x))))

    placed = [(pattern, _places(tree)) for pattern, tree in examples if is_kept(pattern)]
    unplaced = [pattern for pattern in others if keeps_idioms or len(pattern.inputs) > 1]
    if not reader.is_delimited:  # Its trees are guesses, and may put verbs and names in one place.
        placed, unplaced = [], [*(pattern for pattern, _ in placed), *unplaced]
    words, numbers = reader.counts.words.copy(), dict[tuple, int]()
    for pattern in unplaced:
        places = tuple(
            (at, (NO_RULE, numbers.setdefault(key, len(numbers))))
            for at, key in pattern.neighbours()
        )
        words.update((place, x[at]) for at, place in places for x in pattern.inputs)
        placed.append((pattern, places))
    whole_rules = [WholeRule(p.frame, p.template, places, len(p.inputs)) for p, places in placed]
    return replace(reader, counts=reader.counts._replace(words=words), whole_rules=whole_rules)


def _bits(reader: Reader, missed: float, data: Dataset) -> float:
    """Returns the cost of the lexicon and the rules, and of so many tokens that they would miss."""
    bits = sum(1 + data.naming_bits * (word != token) for word, token in reader.lexicon.items())
    per_token = sum(data.literal_bits.values()) / sum(len(data.pairs[i][1]) for i in data.order)
    tokens = sum(len(meaning.template) for meaning in {rule.meaning for rule in reader.rules})
    return bits + per_token * (tokens + missed) + data.naming_bits * len(reader.rules)


def search_phrases(data: Dataset) -> list[Fit]:
    """Returns the phrase grammar of some examples, if they have one.

    >>> said = {"ate": "EAT", "slept": "SLEEP", "ran": "RUN"}
    >>> rows = [(who, verb) for who in ("Ann", "Bob", "Cy") for verb in said][1:]
    >>> data = Dataset([((who, verb, "."), (said[verb], "(", who, ")")) for who, verb in rows])
    >>> search_phrases(data)[0].hypothesis.answer(("Ann", "ate", "."))
    ('EAT', '(', 'Ann', ')')
    """
    if not has_ties(data):
        return []
    pairs = [data.pairs[index] for index in data.order]
    lexicon = find_lexicon(pairs)
    patterns = find_patterns(pairs, lexicon)
    if _size(patterns) < _USABLE * len(pairs) or not _is_text(patterns, lexicon):
        return []
    reader, examples = induce(pairs, lexicon, patterns)
    with_trees = {pattern[:2] for pattern, _ in examples}
    others = [pattern for pattern in patterns if pattern[:2] not in with_trees]
    risks = [*((p, reader.error) for p, _ in examples), *((p, 1.0) for p in others)]
    # Good-Turing: the chance of a new pattern is the share of examples whose pattern occurs once.
    expected = sum(risk for p, risk in risks if len(p.inputs) == 1) / _size(p for p, _ in risks)
    if expected > _NO_GRAMMAR or len(lexicon) * len(others) > _MOST_CELLS:
        return []
    missed = sum(risk * len(pattern.template) for pattern, risk in risks)
    # The held-out patterns all had trees, so they say nothing of those that have none.
    trusted_risks = [
        risk for pattern, risk in risks if len(pattern.inputs) > 1 or expected > _IDIOMATIC
    ]
    reader = replace(
        reader, error=max(reader.error, sum(trusted_risks) / max(len(trusted_risks), 1))
    )
    grammar = PhraseGrammar(_with_whole_rules(reader, examples, others, expected > _IDIOMATIC))
    wrong = data.wrong(data.order, grammar.answer_all([x for x, _ in pairs]))
    if len(wrong) > MOST_WRONG * len(pairs):
        return []
    return [Fit(grammar, _bits(reader, missed, data), wrong)]
