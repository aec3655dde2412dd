"""Writes a program's work on one input as rewrites, which `parametric_aug.traces` defines.

Each primitive is a call. A loop is a call that handles its first item and calls itself on the rest,
so no rewrite of a loop does more on a long list than on a short one, except to copy. A position in
a loop is a tally, since a network cannot know a number that is greater than any that it saw. For
`[v] * (i + 1)` over a list:

    ⟦flat_map 7 4 ¦ •   ->   ⟦repeat 7 ¦ • • ⟧ ⟦flat_map 4 ¦ • • ⟧

A loop's name also holds its body, which these examples leave out.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from parametric_aug.domains.concatenation import concat, single
from parametric_aug.domains.itemwise import filter_, map_
from parametric_aug.domains.nesting import join, pair_up
from parametric_aug.domains.sequences import repeat, reverse
from parametric_aug.examples import Tokens, Value
from parametric_aug.synthesis.evaluation import GETTERS, ITEM_VARIABLES, MAX_SIZE
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import ENCLOSING, INPUT, Term
from parametric_aug.traces import CLOSE, LEFT, OPEN, RIGHT, SEPARATOR

_TALLY = "•"
_POSITIONS = {name for name, variable in ITEM_VARIABLES.items() if variable.kind == "index"}
_LOOKING_BACK = {"xs", "before", "prefix", "previous"}

_Variables = Mapping[str, Value]


class _Part(NamedTuple):
    """A part of a program: the tokens that stand for it in a reply, and what those come to."""

    tokens: Tokens
    value: Value


def _is_position(name: str | None) -> bool:
    return str(name).lstrip(ENCLOSING) in _POSITIONS


def _uses_of_input(term: Term) -> int:
    return (term == INPUT) + sum(map(_uses_of_input, term.arguments))


def _value_of(primitive: Primitive, arguments: Iterable[Value]) -> Value:
    return primitive.run([[argument] for argument in arguments], MAX_SIZE)[0]


def _inside_a_body(variables: _Variables) -> dict[str, Value]:
    return {name if name == "x" else ENCLOSING + name: value for name, value in variables.items()}


class _Unrolling:
    """Collects the rewrites of a program that has a value on the input.

    Args:
        has_characters: whether a string is a list of characters, and not one word.
    """

    def __init__(self, has_characters: bool) -> None:
        self.rewrites: dict[Tokens, Tokens] = {}
        self._has_characters = has_characters

    def spelled(self, value: Value) -> Tokens:
        """Returns the tokens of a value."""
        if isinstance(value, tuple):
            return tuple(t for item in value for t in self._as_item(self._given(item)))
        if isinstance(value, str):
            return tuple(value) if self._has_characters else (value,)
        return (value,) if type(value) is int else (f"{LEFT}{value}{RIGHT}",)

    def _given(self, value: Value) -> _Part:
        return _Part(self.spelled(value), value)

    def _as_item(self, part: _Part) -> Tokens:
        is_string = self._has_characters and isinstance(part.value, str) and len(part.value) != 1
        is_list = is_string or isinstance(part.value, tuple)
        return (LEFT, *part.tokens, RIGHT) if is_list else part.tokens

    def _variable(self, name: str, variables: _Variables) -> _Part:
        """Returns a variable as an argument of a call. A tally is its own value."""
        if _is_position(name):
            return _Part((_TALLY,) * variables[name], (_TALLY,) * variables[name])
        return self._given(variables[name])

    def _passed_on(self, terms: Sequence[Term], variables: _Variables, free: set) -> list[_Part]:
        """Returns the variables that a call must be given, so that it can run `terms` later."""
        names = free | ({"x"} if any(INPUT in term.parts() for term in terms) else set())
        return [self._variable(name, variables) for name in sorted(names)]

    def _call(self, name: str, arguments: Sequence[_Part], reply: Tokens) -> Tokens:
        """Records a call's reply, and returns the tokens that make the call."""

        def joined(parts: Iterable[Tokens]) -> Tokens:
            return (OPEN + name, *[t for part in parts for t in (SEPARATOR, *part)][1:])

        self.rewrites[joined(self.spelled(argument.value) for argument in arguments)] = reply
        return (*joined(argument.tokens for argument in arguments), CLOSE)

    def part(self, term: Term, variables: _Variables) -> _Part:
        """Returns a term's tokens and value, and records the rewrites of all its calls."""
        if not (primitive := term.primitive):
            value = variables[term.name] if term.name else term.value
            if not _is_position(term.name):
                return self._given(value)
            tally = self._variable(str(term.name), variables)
            return _Part(self._call("count", [tally], (value,)), value)
        if primitive.form == "conditional":
            return self._conditional(term, variables)
        if primitive.form == "itemwise":
            return self._itemwise(primitive, term, variables)
        if primitive.form == "recurrent":
            return self._recurrent(primitive, term, variables)
        # Tokens side by side are one list already, so joining lists takes no call.
        if primitive is join and term.arguments[0].primitive is map_:
            tokens, lists = self._loop(term.arguments[0], variables, "flat_map")
            return _Part(tokens, _value_of(join, [lists]))
        if primitive is single:
            item = self.part(term.arguments[0], variables)
            return _Part(self._as_item(item), (item.value,))
        if primitive is concat:
            first, second = (self._argument(argument, variables) for argument in term.arguments)
            if term.arguments[1].name:  # A call's name tells the network to go back and copy again.
                second = _Part(self._call("copy", [second], second.tokens), second.value)
            return _Part(first.tokens + second.tokens, first.value + second.value)
        return self._plain(primitive, term, variables)

    def _argument(self, term: Term, variables: _Variables) -> _Part:
        """An argument that reads the input twice is a call, so no reply copies a list often."""
        part = self.part(term, variables)
        if _uses_of_input(term) < 2:
            return part
        passed = self._passed_on([term], variables, set(term.free))
        return _Part(self._call(repr(term), passed, part.tokens), part.value)

    def _plain(self, primitive: Primitive, term: Term, variables: _Variables) -> _Part:
        """Constants are part of a call's name, and the other arguments follow it."""
        arguments, values, names = [], [], []
        for argument in term.arguments:
            names.append("_" if argument.value is None else repr(argument))
            if _is_position(argument.name):
                arguments.append(self._variable(str(argument.name), variables))
                values.append(variables[str(argument.name)])
            else:
                part = self._argument(argument, variables)
                if argument.value is None:
                    arguments.append(part)
                values.append(part.value)
        name = primitive.name if set(names) == {"_"} else f"{primitive.name}({','.join(names)})"
        value = _value_of(primitive, values)
        if primitive is repeat and _is_position(term.arguments[1].name):
            reply = self._repeated(name, arguments[:-1], *values)
        elif primitive is pair_up and len(arguments) == 2:
            reply = self._zipped(name, values, value)
        elif primitive is reverse and LEFT in self.spelled(value):
            name = "reverse_lists"
            reply = self._reversed(name, values[0])
        else:
            reply = self.spelled(value)
        return _Part(self._call(name, arguments, reply), value)

    def _repeated(self, name: str, arguments: Sequence[_Part], items: Value, times: int) -> Tokens:
        """`⟦repeat 7 ¦ • •` gives `7 ⟦repeat 7 ¦ • ⟧`, so that the network need not count."""
        given, reply = [self._given(argument.value) for argument in arguments], tuple[Any, ...]()
        for count in range(times):
            fewer = self._call(name, [*given, self._given((_TALLY,) * count)], reply)
            reply = self.spelled(items) + fewer
        return reply

    def _zipped(self, name: str, lists: Sequence[Value], pairs: Value) -> Tokens:
        """`⟦pair_up 1 2 ¦ 8 9` gives `⟨ 1 8 ⟩ ⟦pair_up 2 ¦ 9 ⟧`, so that one cursor is enough."""
        reply: Tokens = ()
        for at in reversed(range(len(pairs))):
            rests = [self._given(items[at + 1 :]) for items in lists]
            reply = self.spelled(pairs[at : at + 1]) + self._call(name, rests, reply)
        return reply

    def _reversed(self, name: str, lists: Value) -> Tokens:
        """Writes the first inner list after a call on the rest, so that no cursor jumps back."""
        reply: Tokens = ()
        for at in reversed(range(len(lists))):
            rest = self._call(name, [self._given(lists[at + 1 :])], reply)
            reply = rest + self.spelled(lists[at : at + 1])
        return reply

    def _conditional(self, term: Term, variables: _Variables) -> _Part:
        test, branches = self.part(term.arguments[0], variables), term.arguments[1:]
        chosen = self.part(branches[not test.value], variables)
        passed = self._passed_on(branches, variables, {n for b in branches for n in b.free})
        return _Part(self._call(f"if({term!r})", [test, *passed], chosen.tokens), chosen.value)

    def _loop(self, term: Term, variables: _Variables, name: str) -> _Part:
        """Runs a combinator's body on each item. The value is that of the body on each.

        The tokens come to the list of those values for the `name` "map", to their concatenation for
        "flat_map", and to the items on which they are true for "filter".
        """
        body, source = term.arguments[0], self.part(term.arguments[1], variables)
        outer = {n[1:] for n in body.free if n.startswith(ENCLOSING)}
        passed, items = self._passed_on([body], variables, outer), source.value

        def call(at: int, rest: _Part, reply: Tokens) -> Tokens:
            tally = [self._given((_TALLY,) * at)] if body.free & _POSITIONS else []
            before = [self._given(items[:at])] if body.free & _LOOKING_BACK else []
            return self._call(f"{name}({body!r})", [rest, *tally, *before, *passed], reply)

        reply, values = tuple[Any, ...](), list[Value]()
        for at in reversed(range(len(items))):
            own = {variable: get(items, at) for variable, get in GETTERS.items()}
            result = self.part(body, _inside_a_body(variables) | own)
            tokens = self._as_item(result) if name == "map" else result.tokens
            if name == "filter":
                item = self._given((items[at],))
                tokens = self._call("keep", [result, item], item.tokens if result.value else ())
            reply = tokens + call(at + 1, self._given(items[at + 1 :]), reply)
            values.append(result.value)
        return _Part(call(0, source, reply), tuple(reversed(values)))

    def _itemwise(self, primitive: Primitive, term: Term, variables: _Variables) -> _Part:
        source = self.part(term.arguments[1], variables)
        loop = self._loop(term, variables, "filter" if primitive is filter_ else "map")
        value = _value_of(primitive, [loop.value, source.value])
        if primitive in (map_, filter_):
            return _Part(loop.tokens, value)
        return _Part(self._call(primitive.name, [loop, source], self.spelled(value)), value)

    def _recurrent(self, primitive: Primitive, term: Term, variables: _Variables) -> _Part:
        """A loop writes the state after each item, and the combinator makes its value of those."""
        body, (source, *start) = (
            term.arguments[0],
            [self.part(argument, variables) for argument in term.arguments[1:]],
        )
        outer = {n[1:] for n in body.free if n.startswith(ENCLOSING)}
        passed = self._passed_on([body], variables, outer)

        def from_state(first: _Part, items: _Part) -> _Part:
            states = [first]
            for item in items.value:
                own = {"state": states[-1].value, "v": item}
                states.append(self.part(body, _inside_a_body(variables) | own))
            tokens: Tokens = ()
            for at in reversed(range(len(states))):
                rest = self._given(items.value[at:]) if at else items
                tokens = self._call(f"states({body!r})", [states[at], rest, *passed], tokens)
                tokens = self._as_item(states[at]) + tokens if at else tokens
            history = _Part(tokens, tuple(state.value for state in states[1:]))
            value = _value_of(primitive, [history.value, first.value])
            return _Part(self._call(primitive.name, [history, first], self.spelled(value)), value)

        if start:
            return from_state(start[0], source)
        # With no start of its own, it starts from the first item.
        items = source.value
        whole = (
            from_state(self._given(items[0]), self._given(items[1:])) if items else _Part((), ())
        )
        return _Part(self._call(f"start({body!r})", [source, *passed], whole.tokens), whole.value)


def rewrites(term: Term, x: Tokens | str, has_characters: bool) -> dict[Tokens, Tokens]:
    """Returns the rewrites that take `x` to the term's value, which must be defined."""
    unrolling = _Unrolling(has_characters)
    return {tuple(x): unrolling.part(term, {"x": x}).tokens} | unrolling.rewrites
