"""Short programs that Python programmers often write, as terms. A language model wrote them.

The prior of `VALUES` is fitted on these as well as on solved tasks. A search finds no program whose
primitives all have low weights, so solved tasks alone would never raise those weights.

The arguments are named by type: `n`, `m` and `k` are integers, `ns` and `ms` lists of them, `us`
and `ws` lists of floats, `s` and `t` strings, `code` a string with numbers in it, `words` a list of
strings and `rows` a grid. `cs` stands for the characters of `s`.
"""

import ast
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from benchmarks.scoring import Problem
from parametric_aug.domains import VALUES
from parametric_aug.domains.records import arguments_of
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.terms import Term, apply, constant, variable
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import recognise

_ON_INTEGERS = """
gcd(n, m); gcd(gcd(n, m), k); divide(n, gcd(n, m)); power(n, k); power(2, k)
subtract(power(2, k), 1); factorial(k); total(digits(factorial(k))); square(n)
add(square(n), square(m)); integer_root(n); equal(square(integer_root(n)), n); is_prime(n)
larger(n, m); smaller(n, m); larger(larger(n, m), k); smaller(larger(n, 0), m); negative(n)
larger(subtract(n, m), 0); absolute(subtract(n, m)); xor(n, m); total(binary_digits(xor(n, m)))
total(binary_digits(n)); length(binary_digits(n)); total(digits(n)); product(digits(n))
length(digits(n)); first(digits(n)); maximum(digits(n)); from_digits(reverse(digits(n)))
from_digits(descending(digits(n))); equal(digits(n), reverse(digits(n))); reverse(digits(n))
from_digits(map(square(v), digits(n))); total(map(power(v, k), digits(n))); divisors(n)
length(divisors(n)); total(divisors(n)); equal(total(divisors(n)), multiply(2, n))
prime_factors(n); maximum(prime_factors(n)); length(prime_factors(n)); unique(prime_factors(n))
total(divisors(gcd(n, m))); filter(is_prime(v), from_to(1, n)); filter(is_even(v), from_to(k, n))
length(filter(is_prime(v), from_to(1, n))); total(map(square(v), from_to(1, n)))
total(from_to(k, n)); total(filter(is_odd(v), from_to(k, n))); map(multiply(v, m), from_to(1, k))
length(filter(equal(gcd(v, n), 1), from_to(1, n))); total(filter(divisible(v, k), from_to(1, n)))
not(less(m, n)); not(less(m, add(n, k))); equal(add(n, k), m); divisible(n, k); binary_text(n)
both(divisible(n, k), divisible(m, k)); divide(multiply(n, add(n, 1)), 2); multiply(n, m)
length(filter(is_even(v), digits(n))); all_of(is_even(v), digits(n)); divide(add(n, m), 2)
"""

_ON_LISTS = """
all_of(less(0, v), ns); all_of(is_even(v), ns); any_of(less(v, 0), ns); any_of(less(n, v), ns)
all_of(not(less(n, v)), ns); all_of(not(less(v, previous)), ns); any_of(contains(ms, v), ns)
all_of(contains(ms, v), ns); all_of(equal(v, first(ns)), ns); any_of(contains(before, v), ns)
all_of(less(v, item(ms, i)), ns); any_of(contains(after, subtract(n, v)), ns); contains(ns, n)
equal(ns, sort(ns)); equal(ns, reverse(ns)); equal(sort(ns), sort(ms)); equal(ns, unique(ns))
not(less(n, total(ns))); is_even(total(ns)); distinct_count(ns); equal(distinct_count(ns), 1)
commonest(ns); count(ns, commonest(ns)); middle(sort(ns)); middle(ns); descending(ns)
take(descending(ns), k); item(descending(unique(ns)), 1); item(sort(ns), subtract(k, 1))
product(take(descending(ns), 2)); intersection(ns, ms); difference(ns, ms); differences(ns)
length(intersection(ns, ms)); sort(unique(intersection(ns, ms))); running_totals(ns)
concat(difference(ns, ms), difference(ms, ns)); maximum(differences(ns)); sort(concat(ns, ms))
minimum(differences(sort(ns))); maximum(running_totals(ns)); running_totals(reverse(ns))
first(difference(from_to(1, n), ns)); max_by(absolute(v), ns); max_by(count(xs, v), ns)
map(square(v), ns); map(absolute(v), ns); map(negative(v), ns); map(power(v, k), ns)
map(larger(v, 0), ns); map(smaller(v, n), ns); map(larger(v, item(ms, i)), ns); map(add(v, n), ns)
map(smaller(v, item(ms, i)), ns); map(subtract(v, item(ms, i)), ns); map(multiply(v, i), ns)
total(map(multiply(v, item(ms, i)), ns)); total(map(square(v), ns)); total(map(absolute(v), ns))
sort(map(square(v), ns)); sort_by(absolute(v), ns); filter(is_prime(v), ns); from_digits(ns)
total(filter(less(0, v), ns)); total(filter(is_even(v), ns)); maximum(filter(is_odd(v), ns))
first(filter(is_even(v), ns)); length(filter(not(less(n, v)), ns)); total(unique(ns))
filter(equal(count(xs, v), 1), ns); filter(divisible(v, k), ns); filter(not(less(v, n)), ns)
accumulate(larger(state, v), ns); accumulate(smaller(state, v), ns); fold(xor(state, v), ns, 0)
accumulate(multiply(state, v), ns); accumulate(subtract(state, v), ns); fold(gcd(state, v), ns, 0)
accumulate(add(v, divide(state, 2)), ns); accumulate(add(state, n), ns)
length(filter(equal(total(v), n), all_pairs(ns))); maximum(map(product(v), all_pairs(ns)))
length(filter(less(last(v), first(v)), all_pairs(ns))); maximum(map(total(v), all_slices(ns)))
length(filter(equal(total(v), n), all_slices(ns))); maximum(map(total(v), windows(ns, k)))
maximum(map(length(v), runs(ns))); subtract(maximum(ns), minimum(ns)); index(ns, maximum(ns))
total(map(total(v), rows)); max_by(total(v), rows); map(maximum(v), rows); sort_by(last(v), rows)
"""

_ON_FLOATS = """
mean(us); mean(map(float_square(v), us)); square_root(float_total(map(float_square(v), us)))
mean(map(float_square(float_subtract(v, item(ws, i))), us)); index(us, float_maximum(us))
mean(map(magnitude(float_subtract(v, item(ws, i))), us)); item(ns, index(us, float_minimum(us)))
float_total(map(float_multiply(v, item(ws, i)), us)); map(float_divide(v, float_total(us)), us)
map(float_subtract(v, mean(us)), us); float_subtract(float_maximum(us), float_minimum(us))
mean(map(float_square(float_subtract(v, mean(us))), us)); ratio(total(ns), length(ns))
ratio(length(filter(less(v, item(ms, i)), ns)), length(ns)); item(ns, index(ms, maximum(ms)))
"""

_ON_STRINGS = """
length(filter(is_vowel(v), cs)); length(filter(is_upper(v), cs)); length(filter(is_lower(v), cs))
length(filter(is_digits(v), cs)); length(filter(is_alphabetic(v), cs)); distinct_count(cs)
length(filter(both(is_alphabetic(v), not(is_vowel(v))), cs)); distinct_count(characters(lower(s)))
total(map(code_point(v), cs)); total(map(alphabet_position(v), cs)); map(code_point(v), cs)
map(alphabet_position(v), cs); total(map(as_count(v), filter(is_digits(v), cs))); commonest(cs)
spelled(filter(not(is_vowel(v)), cs)); spelled(filter(is_vowel(v), cs)); spelled(sort(cs))
spelled(filter(is_alphabetic(v), cs)); spelled(filter(is_upper(v), cs)); spelled(unique(cs))
spelled(difference(cs, characters(t))); spelled(intersection(cs, characters(t))); swap_case(s)
spelled(every(cs, 2)); reversed_text(s); total(digits_in(code)); product(digits_in(code))
total(integers_in(code)); maximum(integers_in(code)); sort(integers_in(code)); digits_in(code)
length(filter(is_even(v), integers_in(code))); spelled(map(integer_text(v), sort(digits_in(code))))
spelled(map(repeated_text(v, k), cs)); spelled(map(repeated_text(v, position), cs))
spelled(map(if(is_even(i), upper(v), lower(v)), cs)); spelled(map(if(is_vowel(v), upper(v), v), cs))
spelled(map(if(is_vowel(v), t, v), cs)); spelled(rotate(cs, k)); shifted_letters(s, k)
spelled(map(from_code_point(add(code_point(v), k)), cs)); shifted_letters(s, 13)
spelled(map(from_code_point(add(v, 96)), ns)); spelled(map(integer_text(v), ns))
spelled(map(integer_text(alphabet_position(v)), cs)); map(binary_text(code_point(v)), cs)
equal(s, reversed_text(s)); equal(lower(s), reversed_text(lower(s))); equal(cs, unique(cs))
equal(sort(cs), sort(characters(t))); all_of(holds_text(t, v), cs); any_of(is_upper(v), cs)
any_of(is_digits(v), cs); all_of(is_alphabetic(v), cs); is_upper(s); is_digits(s)
is_vowel(first(cs))
holds_text(s, t); holds_text(repeated_text(s, 2), t); equal(first(cs), last(cs)); text_count(s, t)
text_count(lower(s), lower(t)); repeated_text(s, k); length(words_of(s)); text_length(s)
max_by(text_length(v), words_of(s)); max_by(text_length(v), words); sort_by(text_length(v), words)
filter(less(k, text_length(v)), words); map(text_length(v), words); map(upper(v), words)
minimum(map(text_length(v), words_of(s))); total(map(text_length(v), words)); spelled(words)
joined(map(reversed_text(v), words_of(s)), ' '); joined(map(capitalize(v), words_of(s)), ' ')
joined(reverse(words_of(s)), ' '); joined(sort(words_of(s)), ' '); filter(holds_text(v, t), words)
first(filter(equal(count(xs, v), 1), cs)); map(count(xs, v), cs); filter(is_vowel(v), cs)
length(filter(not(equal(v, item(characters(t), i))), cs)); index(cs, t); less(k, text_length(s))
"""

_WORDS = ("Ada", "level", "to", "R2D2", "queue", "NASA", "a")

_DRAWS: dict[str, Callable[[random.Random], Any]] = {
    **dict.fromkeys(["n", "m"], lambda rng: rng.randint(10, 60)),
    "k": lambda rng: rng.randint(1, 4),
    **dict.fromkeys(["ns", "ms"], lambda rng: rng.choices(range(1, 20), k=6)),
    **dict.fromkeys(["us", "ws"], lambda rng: [round(rng.uniform(0.1, 9), 2) for _ in range(6)]),
    "s": lambda rng: " ".join(rng.sample(_WORDS, rng.randint(1, 2))),
    "t": lambda rng: rng.choice(["e", "a", "level queue"]),
    "code": lambda rng: " x".join(map(str, rng.sample(range(1, 200), rng.randint(2, 4)))),
    "words": lambda rng: rng.sample(_WORDS, rng.randint(2, 5)),
    "rows": lambda rng: [rng.choices(range(9), k=3) for _ in range(rng.randint(2, 4))],
}

_EXAMPLES = 40


def _term(node: ast.expr, arguments: dict[str, Term]) -> Term:
    if isinstance(node, ast.Call):
        member = VALUES[ast.unparse(node.func).rstrip("_")]
        return apply(member, *(_term(argument, arguments) for argument in node.args))
    if isinstance(node, ast.Name):
        return arguments.get(node.id) or variable(node.id)
    return constant(ast.literal_eval(node))


def _read(text: str, pairs: Sequence[tuple[Any, Any]]) -> tuple[Term, Dataset]:
    """Returns a snippet's term, whose arguments are the fields of some examples' inputs."""
    kinds, frozen = recognise(pairs)
    fields = (field for field, _ in arguments_of(kinds.input))
    term = _term(_parsed(text), dict(zip(pairs[0][0], fields, strict=True)))
    return term, Dataset(frozen, kinds=kinds)


def _parsed(text: str) -> ast.expr:
    source = text.replace("cs", "characters(s)").replace("if(", "if_(").replace("not(", "not_(")
    return ast.parse(source, mode="eval").body


def _examples(text: str) -> list[tuple[Any, Any]]:
    """Returns random inputs on which a snippet has a value, each with that value."""
    names = {node.id for node in ast.walk(_parsed(text)) if isinstance(node, ast.Name)}
    rng, given = random.Random(text), sorted(names & {*_DRAWS})
    inputs = [{name: _DRAWS[name](rng) for name in given} for _ in range(_EXAMPLES)]
    term, data = _read(text, [(x, 0) for x in inputs])
    outputs = zip(inputs, Scope([x for x, _ in data.pairs])(term), strict=True)
    return [(x, _listed(y)) for x, y in outputs if y is not None]


def _listed(value: Any) -> Any:
    return list(map(_listed, value)) if isinstance(value, tuple) else value


def _texts() -> list[str]:
    parts = (_ON_INTEGERS + _ON_LISTS + _ON_FLOATS + _ON_STRINGS).replace("\n", ";").split(";")
    return [part.strip() for part in parts if part]


def snippets() -> Iterator[tuple[Term, Dataset]]:
    """Yields each snippet with some examples, from which its types can be told."""
    return (_read(text, _examples(text)) for text in _texts())


def snippet_problems() -> dict[str, Problem]:
    """Returns a problem for each snippet, with half of its examples as tests."""
    examples = {text: _examples(text) for text in _texts()}
    return {text: Problem(pairs[::2], pairs[1::2]) for text, pairs in examples.items()}
