"""Reads an input as a tree of operators over primitives and runs of copied tokens."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.grammar.parsing import Precedence
from parametric_aug.proposers.grammar.rules import (
    INFIX,
    JOIN,
    LEFT,
    POSTFIX,
    PREFIX,
    PRIMITIVE,
    RIGHT,
    Rule,
)

RUN = ()
"""Stands where a word would, for a run of copied tokens."""

ANY_LENGTH = 0


class Node(NamedTuple):
    """One word of an input that has been read.

    Attributes:
        word: the word, `JOIN` or `RUN`.
        arity: how many arguments it takes.
        run: the tokens of a `RUN`.
    """

    word: Token
    arity: int = 0
    run: Tokens = ()


Reading: TypeAlias = list[Node]
"""A tree in post-order: each operator comes straight after its arguments."""

_Items: TypeAlias = list[tuple[Node, Reading]]
"""Words in a row, each with the argument that lies between it and its separator."""


@dataclass(frozen=True)
class Syntax:
    """Says which inputs are well-formed, and how their words group.

    Attributes:
        roles: the sides on which each word takes an argument. A separator takes both.
        precedence: how the operators group a phrase.
        separators: for each prefix or postfix word with two arguments, the word between them. It is
            `JOIN` if they stand side by side.
        run_length: how many copied tokens make one argument, or `ANY_LENGTH`. If it is `None`, no
            token is copied, and a word without a role is unknown.
    """

    roles: Mapping[Token, int]
    precedence: Precedence
    separators: Mapping[Token, Token] = field(default_factory=dict)
    run_length: int | None = None

    def arity(self, word: Token) -> int:
        """Returns how many arguments a word takes."""
        return self.roles.get(word, PRIMITIVE).bit_count() + (word in self.separators)

    @property
    def is_unambiguous(self) -> bool:
        """Whether all operators are prefix or all postfix, so that no precedence is needed."""
        roles = {role for word, role in self.roles.items() if word not in self.separators.values()}
        return roles - {PRIMITIVE} in ({PREFIX}, {POSTFIX})

    def layout(self, word: Token) -> list[list[Token] | int]:
        """Returns how a word is written: lists of tokens, between the indices of its arguments."""
        own = [] if word is JOIN else [word]
        arguments: list[list[Token] | int] = [0]
        if word in self.separators:
            arguments += [[] if self.separators[word] is JOIN else [self.separators[word]], 1]
        layouts: dict[int, list[list[Token] | int]] = {
            PRIMITIVE: [own],
            PREFIX: [own, *arguments],
            POSTFIX: [*arguments, own],
            INFIX: [0, own, 1],
        }
        return layouts[self.roles[word]]

    def nodes(self, x: Tokens) -> list[Node] | None:
        """Returns the words in order, with `JOIN` written out. `None` if one lacks an argument."""
        nodes, waiting = [], True
        for node in self._words(x):
            role = self.roles.get(node.word, PRIMITIVE)
            if (waiting and role & LEFT) or (node.run and self.run_length is None):
                return None
            if not waiting and not role & LEFT:
                nodes.append(Node(JOIN, 2))
            nodes.append(node)
            waiting = bool(role & RIGHT)
        return None if waiting else nodes

    @cached_property
    def _node_of(self) -> dict[Token, Node]:
        return {word: Node(word, self.arity(word)) for word in self.roles}

    def _words(self, x: Tokens) -> Iterator[Node]:
        run: list[Token] = []
        for token in x:
            node = self._node_of.get(token)
            if run and (node or len(run) == self.run_length):
                yield Node(RUN, 0, tuple(run))
                run = []
            if node:
                yield node
            else:
                run.append(token)
        if run:
            yield Node(RUN, 0, tuple(run))

    def read(self, x: Tokens) -> Reading | None:
        """Returns the tree of an input, or `None` if it is not well-formed.

        A word and its separator enclose one argument as brackets do. With that taken out, the word
        is an operator of one argument, which the precedence can place.
        """
        if (nodes := self.nodes(x)) is None:
            return None
        separators, items = self.separators, _Items()
        outer: list[tuple[Node, _Items]] = []
        for node in nodes:
            word, opener = node.word, outer[-1][0] if outer else None
            if word not in separators and word not in separators.values():
                if word is JOIN and JOIN not in self.roles:
                    return None
                items.append((node, []))
            elif opener and self._closes(opener.word, word):
                enclosed, items = self._grouped(items), outer.pop()[1]
                items.append((node if word in separators else opener, enclosed))
            elif self.roles.get(word) == POSTFIX:
                return None
            else:
                outer.append((node, items))
                items = []
        return None if outer else self._grouped(items)

    def _closes(self, opener: Token, word: Token) -> bool:
        if self.roles.get(word) == POSTFIX:
            return self.separators[word] == opener
        return opener in self.separators and self.separators[opener] == word

    @cached_property
    def _rule_of(self) -> dict[Token, Rule]:
        return {word: Rule(word, role, None) for word, role in {**self.roles, RUN: 0}.items()}

    def _grouped(self, items: _Items) -> Reading:
        tree, _ = self.precedence.parse(tuple([self._rule_of[node.word] for node, _ in items]))
        # The tree of each finished part is kept at the index where that part starts.
        parts = [[node] for node, _ in items]
        for start, place, stop in reversed(tree):
            left = parts[start] if start < place else []
            right = parts[place + 1] if place + 1 < stop else []
            parts[start] = [*left, *items[place][1], *right, items[place][0]]
        return parts[0]
