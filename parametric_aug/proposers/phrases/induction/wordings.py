"""Makes the rules of the aligned trees."""

from collections import Counter
from collections.abc import Sequence

from parametric_aug.proposers.phrases.rules import HOLE, Phrase, Rule

_COMMON_WORDING, _COMMON_SHARE = 20, 0.02
"""A wording is a rule of its own if so many examples, and this share of its kind, have it. Then
`[0] was [1]` and `[0] [1]` can take different verbs, though they write the same."""

_RARE_RULE = 1e-4
"""A rule that a smaller share of the examples use is put down to wrong labels."""

_MOST_RULES = 400
"""Bounds the time of a parse. GeoQuery has about a hundred."""


def with_rules(
    trees: Sequence[Phrase], sizes: Sequence[int]
) -> tuple[list[Rule], list[Phrase | None]]:
    """Returns the rules, and the trees with their indices. One that needs a rare rule is `None`.

    Args:
        trees: the aligned trees.
        sizes: how many examples have each.
    """
    uses = Counter[Rule]()
    for tree, size in zip(trees, sizes, strict=True):
        for phrase in tree.walk():
            uses[Rule(phrase.meaning, phrase.order, phrase.wording)] += size
            uses[Rule(phrase.meaning, phrase.order)] += size

    def rule_of(worded: Rule) -> Rule:
        general = worded._replace(wording=None)
        is_common = uses[worded] >= max(_COMMON_WORDING, _COMMON_SHARE * uses[general])
        return worded if is_common else general

    totals = Counter[Rule]()
    for rule, count in uses.items():
        if rule.wording is not None and rule.meaning != HOLE:
            totals[rule_of(rule)] += count
    rules = [rule for rule, n in totals.most_common(_MOST_RULES) if n >= _RARE_RULE * sum(sizes)]
    indices = {rule: index for index, rule in enumerate(rules)}

    def numbered(phrase: Phrase) -> Phrase:
        children = tuple(numbered(c) if isinstance(c, Phrase) else c for c in phrase.children)
        rule = rule_of(Rule(phrase.meaning, phrase.order, phrase.wording))
        return phrase._replace(children=children, rule=indices.get(rule, -1))

    found = list(map(numbered, trees))
    is_whole = [all(p.rule >= 0 or p.meaning == HOLE for p in tree.walk()) for tree in found]
    return rules, [tree if whole else None for tree, whole in zip(found, is_whole, strict=True)]
