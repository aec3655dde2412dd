"""An interpreter for the English of COGS (Kim and Linzen 2020), and tests made with it.

It knows the grammar, and takes its words from labelled rows. It shares no code with the search.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from parametric_aug.examples import Pair, Tokens

PREPOSITIONS = ("in", "on", "beside")
_ARTICLES = ("a", "the", "A", "The")

LEXICAL_CASES = (
    ("noun subject", "noun object"),
    ("noun object", "noun subject"),
    ("name subject", "name object"),
    ("name object", "name subject"),
    ("alone", "noun subject"),
    ("alone", "noun object"),
    ("alone", "name subject"),
    ("alone", "name object"),
    ("alone", "infinitive"),
    ("transitive", "passive"),
    ("passive", "transitive"),
    ("agent only", "transitive"),
    ("theme only", "transitive"),
    ("double object", "to object"),
    ("to object", "double object"),
)
"""The use that a word keeps in one training row, and the use in which it is tested."""


class Meaning(NamedTuple):
    """A sentence's logical form, and the use of each noun, name and verb."""

    form: Tokens
    uses: list[tuple[str, str]]


class _Sentence:
    """A recursive-descent parser. It raises `LookupError` if the words are no sentence."""

    def __init__(self, words: Tokens, english: "English") -> None:
        self._words, self._english, self._at = [str(word) for word in words], english, 0
        self.definites: list[str] = []
        self.facts: list[tuple[int, str]] = []
        self.uses: list[tuple[str, str]] = []
        self._clause()
        if self._words[self._at :] != ["."]:
            raise LookupError("words are left over")

    def _takes(self, *options: str) -> bool:
        found = self._words[self._at] in options
        self._at += found
        return found

    def _next(self) -> tuple[int, str]:
        self._at += 1
        return self._at - 1, self._words[self._at - 1]

    def _starts_phrase(self) -> bool:
        return self._words[self._at] in _ARTICLES or self._words[self._at] in self._english.names

    def _phrase(self, use: str) -> str:
        at, word = self._next()
        if word in self._english.names:
            self.uses.append((word, f"name {use}"))
            return word
        if word not in _ARTICLES or word.istitle() != (at == 0):
            raise LookupError(word)
        at, noun = self._next()
        fact = f"{self._english.nouns[noun]} ( x _ {at} )"
        self.uses.append((noun, f"noun {use}"))
        if word.lower() == "the":
            self.definites.append(f"* {fact} ;")
        else:
            self.facts.append((at, fact))
        if self._takes(*PREPOSITIONS):
            relation = f"{self._english.nouns[noun]} . nmod . {self._words[self._at - 1]}"
            self.facts.append((at, f"{relation} ( x _ {at} , {self._phrase('place')} )"))
        return f"x _ {at}"

    def _clause(self) -> str:
        subject, is_passive = self._phrase("subject"), self._takes("was")
        at, verb = self._next()
        objects: list[str] = []
        while len(objects) < 2 - is_passive and self._starts_phrase():
            objects.append(self._phrase("object"))
        use, roles = (self._passive if is_passive else self._active)(verb, subject, objects)
        self._english.check(verb, use)
        self.uses.append((verb, use))
        lemma = self._english.verbs[verb]
        self.facts += [(at, f"{lemma} . {role} ( x _ {at} , {who} )") for role, who in roles]
        return f"x _ {at}"

    def _passive(self, verb: str, subject: str, objects: list[str]) -> tuple[str, list]:
        roles = [("recipient", subject), ("theme", *objects)] if objects else [("theme", subject)]
        if not objects and self._takes("to"):
            roles.append(("recipient", self._phrase("other")))
        use = "passive" if len(roles) == 1 else "passive dative"
        return use, roles + ([("agent", self._phrase("other"))] if self._takes("by") else [])

    def _active(self, verb: str, subject: str, objects: list[str]) -> tuple[str, list]:
        agent = "agent", subject
        if len(objects) == 2:
            return "double object", [agent, ("recipient", objects[0]), ("theme", objects[1])]
        if objects and self._takes("to"):
            return "to object", [agent, ("theme", *objects), ("recipient", self._phrase("other"))]
        if objects:
            return "transitive", [agent, ("theme", *objects)]
        if self._takes("that"):
            return "clause", [agent, ("ccomp", self._clause())]
        if self._takes("to"):
            at, other = self._next()
            self._english.check(other, "infinitive")
            self.uses.append((other, "infinitive"))
            self.facts.append(
                (at, f"{self._english.verbs[other]} . agent ( x _ {at} , {subject} )")
            )
            return "control", [agent, ("xcomp", f"x _ {at}")]
        role = self._english.lone_roles[verb]
        return f"{role} only", [(role, subject)]


class English:
    """The words of some labelled rows, with the uses that they have there.

    Attributes:
        names: the proper names.
        nouns: each noun's predicate.
        verbs: each verb form's lemma.
        lone_roles: the role of a verb's subject, where it has no other argument.
        uses: the uses of each word.
    """

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.names: set[str] = set()
        self.nouns: dict[str, str] = {}
        self.verbs: dict[str, str] = {}
        self.lone_roles: dict[str, str] = {}
        self.uses: dict[str, set[str]] = defaultdict(set)
        for x, y in pairs:
            self._read([str(word) for word in x], " ".join(map(str, y)))
        self._is_strict = False
        for x, _ in pairs:
            for word, use in self.uses_in(x):
                self.uses[word].add(use)
        self._is_strict = True

    def _read(self, words: list[str], form: str) -> None:
        self.names.update(w for w in words if w.istitle() and w in form.split())
        if len(words) == 1 and form.startswith("LAMBDA"):
            (self.verbs if "LAMBDA e" in form else self.nouns)[words[0]] = words[0]
        for noun, at in re.findall(r"(\w+) \( x _ (\d+) \)", form):
            self.nouns[words[int(at)]] = noun
        events = re.findall(r"(\w+) \. (agent|theme|recipient) \( x _ (\d+)", form)
        for lemma, role, at in events:
            self.verbs[words[int(at)]] = lemma
            if words[int(at) + 1] == "." and words[int(at) - 1] not in ("was", "to"):
                self.lone_roles[words[int(at)]] = role

    def check(self, verb: str, use: str) -> None:
        """Raises `LookupError` unless a verb has had this use, or one that leads to it."""
        earlier = {first for first, then in LEXICAL_CASES if then == use}
        if use in ("passive", "transitive") and not verb.endswith("ed"):
            earlier -= {"passive", "transitive"}  # An irregular verb has two forms.
        if use == "passive" and verb.endswith("ed"):
            earlier.add("theme only")
        if use == "passive dative" and verb.endswith("ed"):
            earlier = {"double object", "to object"}
        if self._is_strict and self.uses[verb].isdisjoint({use, *earlier}):
            raise LookupError(verb)

    def interpret(self, x: Tokens) -> Meaning | None:
        """Returns the meaning of a sentence, or `None` if it is not in the language."""
        try:
            sentence = _Sentence(x, self)
        except LookupError:
            return None
        facts = " AND ".join(fact for _, fact in sorted(sentence.facts, key=lambda f: f[0]))
        form = " ".join([*sentence.definites, facts]).split()
        # The reader of files gives integers for the variables' numbers.
        return Meaning(tuple(int(t) if t.isdigit() else t for t in form), sentence.uses)

    def uses_in(self, x: Tokens) -> list[tuple[str, str]]:
        """Returns the use of each word of a row."""
        meaning = self.interpret(x)
        return meaning.uses if meaning else [(str(x[0]), "alone")] * (len(x) == 1)


def lexical_split(
    pairs: Sequence[Pair], seed: int, words: int = 2
) -> tuple[list[Pair], list[list[Pair]]]:
    """Returns training rows in which some words occur once, and the test rows of each lexical case.

    The words are drawn from those with 10 to 200 rows. The tests are real rows, taken out.
    """
    rng, english = random.Random(seed), English(pairs)
    rows: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        for key in english.uses_in(pair[0]):
            rows[key].append(pair)
    counts, held = Counter(word for x, _ in pairs for word in x), dict[str, tuple[str, str]]()
    for case in LEXICAL_CASES:
        options = [
            word
            for word, uses in english.uses.items()
            if uses.issuperset(case) and 10 <= counts[word] <= 200 and word not in held
        ]
        held |= dict.fromkeys(rng.sample(options, min(words, len(options))), case)
    train = [pair for pair in pairs if held.keys().isdisjoint(pair[0])]
    tests = defaultdict[tuple[str, str], list[Pair]](list)
    for word, case in held.items():
        shown, tested = (
            [pair for pair in rows[word, use] if held.keys() & set(pair[0]) == {word}]
            for use in case
        )
        if shown:
            train.append(rng.choice(shown))
            tests[case] += tested
    return train, [tests[case] for case in LEXICAL_CASES]


def nesting(x: Tokens) -> tuple[int, int]:
    """Returns how many clauses and how many prepositional phrases a sentence has inside it."""
    return x.count("that"), sum(map(x.count, PREPOSITIONS))


def structural_tests(english: English, seed: int, count: int) -> dict[str, list[Pair]]:
    """Returns sentences of COGS's three structural cases, labelled by the interpreter."""
    rng = random.Random(seed)

    def pick(use: str) -> str:
        return rng.choice(having[use])

    def noun(use: str) -> list[str]:
        return [rng.choice(_ARTICLES[:2]), pick(f"noun {use}")]

    def subject() -> list[str]:
        return rng.choice([noun("subject"), [pick("name subject")]])

    def places(depth: int) -> list[str]:
        return [word for _ in range(depth) for word in (rng.choice(PREPOSITIONS), *noun("place"))]

    def clause(who: list[str]) -> list[str]:
        predicates = [
            [pick("transitive"), *noun("object")],
            [pick("theme only")],
            [pick("agent only")],
            [pick("to object"), *noun("object"), "to", pick("name other")],
            ["was", pick("passive"), "by", *noun("other")],
        ]
        # In COGS, a name is never the subject of a plain passive.
        return who + rng.choice(predicates if len(who) > 1 else predicates[:-1])

    def clauses() -> list[str]:
        parts = ([*subject(), pick("clause"), "that"] for _ in range(rng.randint(3, 12)))
        return [*(word for part in parts for word in part), *clause(subject())]

    def labelled(sentences: Iterable[list[str]]) -> list[Pair]:
        xs = ((x[0].title() if x[0] in _ARTICLES else x[0], *x[1:], ".") for x in sentences)
        return [(x, meaning.form) for x in xs if (meaning := english.interpret(x))]

    having = defaultdict(list)
    for word, uses in english.uses.items():
        for use in uses:
            having[use].append(word)
    kinds = {
        "3 to 12 nested clauses": clauses,
        "3 to 12 nested places": lambda: [
            *(*subject(), pick("transitive"), *noun("object")),
            *places(rng.randint(3, 12)),
        ],
        "a place on the subject": lambda: clause([*noun("subject"), *places(1)]),
    }
    return {name: labelled(draw() for _ in range(count)) for name, draw in kinds.items()}
