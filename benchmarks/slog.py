"""Sentences of the 17 structural cases of SLOG (Li et al. 2023), each built with its meaning.

The cases follow the paper's descriptions, and the words come from labelled rows. These are not the
published test sentences. It shares no code with the search.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.cogs import PREPOSITIONS
from benchmarks.notations import Term, functional, read_term, tokens
from parametric_aug.examples import Pair, Tokens

_ARTICLES = ("a", "the")
_ASKED = Term("?")


class Phrase(NamedTuple):
    """Some words and their meaning. A phrase that has moved leaves one with no words."""

    text: str
    term: Term


Words = dict[str, list[tuple[str, str]]]
"""For each use, the words that have it, with their tokens."""


def words_of(pairs: Sequence[Pair]) -> Words:
    """Reads the uses of words from simple sentences. A verb's use is its roles, in order."""
    uses = defaultdict[str, dict](dict)
    for x, y in pairs:
        if len(x) < 3 or "LAMBDA" in y or x[-1] not in (".", "?"):
            continue
        term, words = read_term(y), list(map(str, x))
        if words[1] == "did":
            continue
        at = 2 if words[0].lower() in _ARTICLES else 1
        uses["noun" if at == 2 else "name"][words[at - 1], term.arguments[0][1].head] = None
        is_passive, roles = words[at] == "was", " ".join(role for role, _ in term.arguments)
        uses["passive " * is_passive + roles][words[at + is_passive], term.head] = None
        if roles == "agent xcomp":
            uses["infinitive"][words[at + 2], term.arguments[1][1].head] = None
    uses["name"] = {entry: None for entry in uses["name"] if entry[1] != "?"}
    return {use: list(entries) for use, entries in uses.items()}


class Speaker:
    """Makes random phrases."""

    def __init__(self, words: Words, rng: random.Random) -> None:
        self._words, self.rng = words, rng

    def noun(self) -> Phrase:
        """Returns a noun with its article."""
        article, (word, token) = self.rng.choice(_ARTICLES), self.rng.choice(self._words["noun"])
        return Phrase(f"{article} {word}", Term(token, (), article == "the"))

    def plain(self) -> Phrase:
        """Returns a name or a noun."""
        word, token = self.rng.choice(self._words["name"])
        return self.rng.choice([self.noun(), Phrase(word, Term(token))])

    def placed(self, depth: int = 1) -> Phrase:
        """Returns a noun with so many nested places."""
        head, word = self.noun(), self.rng.choice(PREPOSITIONS)
        if not depth:
            return head
        place = self.placed(depth - 1)
        term = head.term._replace(arguments=((f"nmod . {word}", place.term),))
        return Phrase(f"{head.text} {word} {place.text}", term)

    def clause(self, use: str, *parts: Phrase, is_bare: bool = False) -> Phrase:
        """Returns a clause whose verb has a use. A bare verb is as it stands after `did`."""
        (word, token), roles = (
            self.rng.choice(self._words[use]),
            use.removeprefix("passive ").split(),
        )
        said = [parts[0].text, "was" * use.startswith("passive"), token if is_bare else word]
        for at, (role, part) in enumerate(zip(roles[1:], parts[1:], strict=True)):
            marks = {"agent": "by", "ccomp": "that", "xcomp": "to"}
            is_last_recipient = role == "recipient" and "theme" in roles[: at + 1]
            said += ["to" if is_last_recipient else marks.get(role, ""), part.text]
        return Phrase(
            " ".join(said), Term(token, tuple(zip(roles, (p.term for p in parts), strict=True)))
        )

    def about(self, subject: Phrase, *uses: str) -> Phrase:
        """Returns a clause with a subject, one of some uses, and plain other parts."""
        if (use := self.rng.choice(uses)) == "agent xcomp":
            word, token = self.rng.choice(self._words["infinitive"])
            return self.clause(use, subject, Phrase(word, Term(token, (("agent", subject.term),))))
        return self.clause(
            use, subject, *(self.plain() for _ in use.removeprefix("passive ").split()[1:])
        )

    def relative(self, body: Callable[[Phrase], Phrase] | None = None) -> Phrase:
        """Returns a noun with a clause, which `body` makes from the hole."""
        head = self.noun()
        hole = Phrase("", head.term)
        if body:
            inner = body(hole)
        elif self.rng.random() < 0.5:
            inner = self.clause("agent theme", self.plain(), hole)
        else:
            inner = self.about(hole, *_ACTIVE, *_PASSIVE[:2])
        term = head.term._replace(arguments=(("nmod", inner.term),))
        return Phrase(f"{head.text} that {inner.text}", term)

    def centred(self, depth: int) -> Phrase:
        """Returns a noun whose clause has such a noun as its subject, to some depth."""
        if not depth:
            return self.plain()
        return self.relative(lambda hole: self.clause("agent theme", self.centred(depth - 1), hole))

    def reported(self, depth: int) -> Phrase:
        """Returns a clause with so many others inside it."""
        if not depth:
            return self.about(self.plain(), *_ACTIVE, *_PASSIVE)
        return self.clause("agent ccomp", self.plain(), self.reported(depth - 1))

    def seeing(self, what: Phrase) -> Phrase:
        """Returns a clause with an object."""
        return self.clause("agent theme", self.plain(), what)

    def giving(self, whom: Phrase) -> Phrase:
        """Returns a clause with an indirect object."""
        if self.rng.random() < 0.5:
            return self.clause("agent recipient theme", self.plain(), whom, self.noun())
        return self.clause("agent theme recipient", self.plain(), self.noun(), whom)


_ACTIVE = ("agent", "theme", "agent theme", "agent theme recipient", "agent recipient theme")
_PASSIVE = (
    "passive theme",
    "passive theme agent",
    "passive theme recipient",
    "passive recipient theme agent",
)
HOLE, WHO = Phrase("", _ASKED), Phrase("Who", _ASKED)


def asking(word: str, body: Phrase) -> Phrase:
    """Returns a question whose body has a hole."""
    return body._replace(text=f"{word} did {body.text}")


CASES: dict[str, Callable[[Speaker], Phrase]] = {
    "3 nested places": lambda s: s.seeing(s.placed(3)),
    "5 to 12 nested places": lambda s: s.seeing(s.placed(s.rng.randint(5, 12))),
    "3 nested clauses": lambda s: s.reported(3),
    "5 to 12 nested clauses": lambda s: s.reported(s.rng.randint(5, 12)),
    "3 centre embeddings": lambda s: s.seeing(s.centred(3)),
    "5 to 12 centre embeddings": lambda s: s.seeing(s.centred(s.rng.randint(5, 12))),
    "a place on the subject": lambda s: s.about(s.placed(), *_ACTIVE, *_PASSIVE),
    "a place on the indirect object": lambda s: s.giving(s.placed()),
    "a relative clause on the subject": lambda s: s.about(s.relative(), *_ACTIVE, *_PASSIVE),
    "a relative clause on the indirect object": lambda s: s.giving(s.relative()),
    "a relative clause of the indirect object": lambda s: s.seeing(
        s.relative(lambda hole: s.clause("agent theme recipient", s.plain(), s.noun(), hole))
    ),
    "a question of the indirect object": lambda s: asking(
        "Who", s.clause("agent theme recipient", s.plain(), s.noun(), HOLE, is_bare=True)
    ),
    "a question of an active subject": lambda s: s.about(
        WHO, *_ACTIVE[:2], *_ACTIVE[3:], "agent xcomp"
    ),
    "a question of a passive subject": lambda s: s.about(WHO, *_PASSIVE),
    "a question of a direct object": lambda s: asking(
        "What", s.clause("agent theme recipient", s.plain(), HOLE, s.plain(), is_bare=True)
    ),
    "a question with a modified noun": lambda s: asking(
        "What", s.clause("agent theme", s.placed(), HOLE, is_bare=True)
    ),
    "a question with long movement": lambda s: asking(
        "What", s.clause("agent ccomp", s.plain(), s.seeing(HOLE), is_bare=True)
    ),
}  # fmt: skip


def labelled(phrase: Phrase) -> Pair:
    """Returns the sentence of a clause, and its meaning without variables."""
    first, *rest = phrase.text.split()
    x: Tokens = first[0].upper() + first[1:], *rest, "?" if first in ("Who", "What") else "."
    return x, tokens(functional(phrase.term))


def structural_tests(pairs: Sequence[Pair], seed: int, count: int) -> dict[str, list[Pair]]:
    """Returns so many sentences of each case, in the words of some rows."""
    speaker = Speaker(words_of(pairs), random.Random(seed))
    return {name: [labelled(case(speaker)) for _ in range(count)] for name, case in CASES.items()}
