"""Prints a grammar's main rules, with a name for each class of phrases and of words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from string import ascii_uppercase
from typing import Any

from parametric_aug.proposers.phrases.clauses import CLOSE, OPEN, OWN_POSITION, OWN_TOKEN
from parametric_aug.proposers.phrases.counts import Place
from parametric_aug.proposers.phrases.reader import Reader
from parametric_aug.proposers.phrases.rules import Item, Wording, slot_of

_RULES, _CLASSES, _WORDS = 24, 6, 5
"""How many rules and classes of words are shown, and how many words of a class."""

_LINKING = 0.1
"""A content and a place are of one class if they have this share of the uses of either."""


def _classes(uses: Mapping[tuple[Place, Any], int]) -> dict[Hashable, int]:
    """Numbers the class of each place and each content, the most used first."""
    totals, of_places = Counter[Hashable](), Counter[Hashable]()
    parents = dict[Hashable, Hashable]()

    def root(node: Hashable) -> Hashable:
        while parents.setdefault(node, node) != node:
            node = parents[node]
        return node

    for (place, content), count in uses.items():
        totals[content] += count
        of_places[place] += count
    for (place, content), count in sorted(uses.items(), key=lambda entry: -entry[1]):
        is_first = place not in parents or content not in parents
        if is_first or count >= max(_LINKING * min(totals[content], of_places[place]), 2):
            parents[root(place)] = root(content)
    sizes = Counter[Hashable]()
    for content, count in totals.items():
        sizes[root(content)] += count
    numbers = {node: number for number, (node, _) in enumerate(sizes.most_common())}
    return {node: numbers[root(node)] for node in parents}


def _letter(number: int) -> str:
    return ascii_uppercase[number % 26] * (1 + number // 26)


def _line(words: Iterable[object]) -> str:
    return " ".join(map(str, words))


class _Names:
    """A phrase's class is a capital letter, and a word's a small one."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.of_phrases = _classes(reader.counts.phrases)
        self.of_words = _classes(reader.counts.words)

    def _of_phrase(self, key: Hashable) -> str:
        """A place that only ever held a hole has no class."""
        return _letter(self.of_phrases[key]) if key in self.of_phrases else "_"

    def rule(self, index: int, wording: Wording) -> str:
        """Returns a rule on one line. Its slots are numbered from the left of the input."""
        meaning, order, _ = self._reader.rules[index]
        slots, said = {}, list[object](wording[0])
        for at, (slot, gap) in enumerate(zip(order, wording[1:], strict=True), 1):
            is_word = (place := (index, slot)) in self.of_words
            name = _letter(self.of_words[place]).lower() if is_word else self._of_phrase(place)
            slots[slot] = f"[{name}{at}]"
            moved = "".join(f"/{order.index(a) + 1}" for a, b, _ in meaning.moves if b == slot)
            said += [f"[{name}{at}{moved}]", *gap]
        prefix = self._reader.clauses.prefix if self._reader.clauses else ()
        marks: dict[Item, str] = {OWN_TOKEN: slots.get(0, ""), OWN_POSITION: _line([*prefix, "#"])}
        template = meaning.template[2:-1] if meaning.template[0] == OPEN else meaning.template
        written = [
            marks.get(item, item) if (own := slot_of(item)) is None else slots[own]
            for item in template
            if item not in (OPEN, CLOSE)
        ]
        name = "INPUT" if meaning.is_start else self._of_phrase(meaning)
        return f"{name}: {_line(said) or '(nothing)'} -> {_line(written)}"


def describe(reader: Reader) -> str:
    """Returns a line that stands alone, then the commonest rules, and then the classes of words."""
    names, wordings = _Names(reader), defaultdict[int, Counter[Wording]](Counter)
    for (rule, wording), count in reader.counts.wordings.items():
        wordings[rule][wording] = count
    lines = [
        f"a grammar of {len(reader.rules)} rules for phrases, {len(reader.whole_rules)} for whole "
        f"sentences and {len(reader.lexicon)} words"
    ]
    shown = sorted(wordings, key=lambda rule: -wordings[rule].total())[:_RULES]
    lines += sorted(f"  {names.rule(rule, wordings[rule].most_common(1)[0][0])}" for rule in shown)
    members = defaultdict[int, Counter](Counter)
    for (_, word), count in reader.counts.words.items():
        members[names.of_words[word]][word] += count
    for number in sorted(members)[:_CLASSES]:
        words = [word for word, _ in members[number].most_common(_WORDS)]
        entries = (f"{w} -> {t}" if (t := reader.lexicon[w]) != w else f"{w}" for w in words)
        more = f", and {rest} more" if (rest := len(members[number]) - len(words)) else ""
        lines.append(f"  {_letter(number).lower()}: {', '.join(entries)}{more}")
    if any(reader.rules[rule].meaning.moves for rule in shown):
        lines.append("where [A2/1] is a phrase with a hole, which slot 1 fills")
    if reader.clauses:
        lines.append("where # is the position of the phrase's head, for which the phrase stands")
    return "\n".join(lines)
