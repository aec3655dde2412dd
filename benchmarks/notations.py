"""Rewrites meanings in other notations. It shares no code with the search.

A term is read from `eat ( agent = * cat )`, as in SLOG, or from `f ( a , b )`, as in GeoQuery.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from parametric_aug.examples import Tokens


class Term(NamedTuple):
    """A head, whether it is definite, and its arguments, each with its role or none."""

    head: str
    arguments: tuple[tuple[str, "Term"], ...] = ()
    is_definite: bool = False


def tokens(text: str) -> Tokens:
    """Splits text as the reader of files does, which makes integers of numerals."""
    return tuple(int(token) if token.isdigit() else token for token in text.split())


def text_of(side: Tokens) -> str:
    """The inverse of `tokens`."""
    return " ".join(map(str, side))


def read_term(output: Tokens) -> Term:
    """Returns the term of an output."""
    parts = [part.strip() for part in re.split(r"([(),=])", text_of(output)) if part.strip()]

    def term() -> Term:
        head, arguments = parts.pop(0), list[tuple[str, Term]]()
        while parts and parts[0] == ("," if arguments else "("):
            parts.pop(0)
            role = parts[0] if parts[1:2] == ["="] else ""
            del parts[: 2 * bool(role)]
            arguments.append((role, term()))
        del parts[: bool(arguments)]
        return Term(head.removeprefix("* "), tuple(arguments), head.startswith("* "))

    return term()


def functional(term: Term) -> str:
    """As in the files: `eat ( agent = * cat )`."""
    inside = " , ".join(f"{role} {'=' * bool(role)} {functional(t)}" for role, t in term.arguments)
    return f"{'*' * term.is_definite} {term.head} " + (inside and f"( {inside} )")


def _lisp(term: Term) -> str:
    """`( eat ( agent ( def cat ) ) )`"""
    head = f"( def {term.head} )" if term.is_definite else term.head
    inside = " ".join(f"( {r} {_lisp(t)} )" if r else _lisp(t) for r, t in term.arguments)
    return f"( {head} {inside} )" if inside else head


def _json(term: Term) -> str:
    """`{ word : eat , agent : { word : cat , definite : true } }`"""
    fields = [f"word : {term.head}", *["definite : true"] * term.is_definite]
    fields += [f"{role or 'of'} : {_json(child)}" for role, child in term.arguments]
    return f"{{ {' , '.join(fields)} }}"


def _postfix(term: Term) -> str:
    """`[ cat ! agent ] eat`"""
    inside = " | ".join(f"{_postfix(child)} {role}" for role, child in term.arguments)
    return (inside and f"[ {inside} ]") + f" {term.head} {'!' * term.is_definite}"


def _polish(term: Term) -> str:
    """`eat agent the cat`, with no brackets."""
    inside = " ".join(f"{role} {_polish(child)}" for role, child in term.arguments)
    return f"{'the' * term.is_definite} {term.head} {inside}"


def _sorted_roles(term: Term) -> str:
    """As `functional`, but the arguments are in the order of their roles, and not of the words."""

    def ordered(one: Term) -> Term:
        arguments = sorted(one.arguments, key=lambda argument: argument[0])
        return one._replace(arguments=tuple((role, ordered(child)) for role, child in arguments))

    return functional(ordered(term))


def _penman(term: Term) -> str:
    """`( eat :agent ( cat :def + ) )`"""
    inside = " ".join(f":{r.replace(' ', '') or 'op'} {_penman(t)}" for r, t in term.arguments)
    return f"( {term.head} {':def +' * term.is_definite} {inside} )"


def _tags(term: Term) -> str:
    """`eat <agent> DEF cat </agent>`, with a pair of brackets for each role."""
    names = [(role.replace(" ", "") or "of", child) for role, child in term.arguments]
    inside = " ".join(f"<{name}> {_tags(child)} </{name}>" for name, child in names)
    return f"{'DEF' * term.is_definite} {term.head} {inside}"


def _top(term: Term) -> str:
    """`[IN eat [SL:agent the cat ] ]`, in which several opening brackets share a closing one."""
    slots = " ".join(f"[SL:{r.replace(' ', '')} {_top(t)} ]" for r, t in term.arguments)
    head = f"{'the' * term.is_definite} {term.head}"
    return f"[IN {head} {slots} ]" if slots else head


OF_TERMS: dict[str, Callable[[Term], str]] = {
    "functional": functional,
    "lisp": _lisp,
    "json": _json,
    "postfix": _postfix,
    "polish": _polish,
    "sorted roles": _sorted_roles,
    "penman": _penman,
    "tags": _tags,
    "top": _top,
}


def _clauses(text: str) -> list[str]:
    return re.split(r" (?:AND|;) ", text)


def _from_one(text: str) -> str:
    """`cat ( v2 ) & eat . agent ( v3 , v2 )`: positions count from 1, and are single tokens."""
    return re.sub(r"x _ (\d+)", lambda m: f"v{int(m[1]) + 1}", text).replace("AND", "&")


def _events(text: str) -> str:
    """`cat ( 1 ) ; eat ( 2 ) AND agent ( 2 , 1 )`, much as in ReCOGS: the nouns come first."""
    nouns, places, events = [], [], []
    for clause in _clauses(text.replace("x _ ", "")):
        if match := re.fullmatch(r"\S+ \. (nmod .*)", clause):
            places.append(match[1])
        elif match := re.fullmatch(r"(\S+) \. (\S+ \( (\d+) .*)", clause):
            events += [f"{match[1]} ( {match[3]} )", match[2]]
        else:
            nouns.append(clause)
    nouns.sort(key=lambda clause: int(clause.split()[-2]))
    return " ; ".join([*nouns, " AND ".join(dict.fromkeys([*places, *events]))])


def _triples(text: str) -> str:
    """`#1 isa cat . #2 eat agent #1`, with no brackets."""
    triples = []
    for clause in _clauses(re.sub(r"x _ (\d+)", r"#\1", text)):
        name, first, *second = re.split(r" [(,] ", clause.removesuffix(" )"))
        triples.append(" ".join([first, *["isa"] * (not second), name.replace(" .", ""), *second]))
    return " . ".join(triples)


OF_CLAUSES: dict[str, Callable[[str], str]] = {
    "clauses": str,
    "positions from 1": _from_one,
    "events": _events,
    "triples": _triples,
}

SET_ASIDE = ("sorted roles", "penman", "triples")
"""The notations that the search was not developed on."""


def rewritten(output: Tokens, notation: str) -> Tokens:
    """Returns an output in a notation. A word's meaning alone, with `LAMBDA`, stays as it is."""
    if notation in OF_CLAUSES:
        return tokens(OF_CLAUSES[notation](text_of(output))) if "x" in output else output
    return output if "LAMBDA" in output else tokens(OF_TERMS[notation](read_term(output)))
