"""The phrase grammar on a small English, against the interpreter in `benchmarks/cogs.py`."""

import pickle
import random
import re

import pytest

from benchmarks.cogs import English, nesting
from benchmarks.composition import mislabelled
from parametric_aug import infer
from parametric_aug.proposers.phrases import search_phrases
from parametric_aug.theory import Theory
from parametric_aug.values.noise import Dataset

NOUNS = ["cat", "dog", "girl", "boy", "cake", "box", "hat", "cup", "bird", "fox"]
NAMES = ["Ann", "Bob", "Cy", "Dee", "Eli", "Flo", "Gus", "Hal"]
VERBS = {
    "agent only": {"slept": "sleep", "ran": "run", "smiled": "smile", "ate": "eat"},
    "theme only": {"rolled": "roll", "burned": "burn", "snapped": "snap"},
    "transitive": {"rolled": "roll", "burned": "burn", "snapped": "snap", "ate": "eat"},
    "passive": {"rolled": "roll", "burned": "burn", "snapped": "snap", "eaten": "eat"},
    "clause": {"said": "say", "hoped": "hope"},
}
ONCE = ["A hedgehog slept .", "Ann ate Lina .", "The cup shattered ."]


def english():
    language = English([])
    language.names = {*NAMES, "Lina"}
    language.nouns = {noun: noun for noun in [*NOUNS, "hedgehog", "shark", "zebra"]}
    extra = {use: {"shattered": "shatter"} for use in ("theme only", "transitive", "passive")}
    for use, verbs in [*VERBS.items(), *extra.items()]:
        language.verbs |= verbs
        language.lone_roles |= dict.fromkeys(verbs if "only" in use else (), use.split()[0])
        for verb in verbs:
            language.uses[verb].add(use)
    return language


ENGLISH = english()


def labelled(sentence):
    x = tuple(sentence.split())
    return x, ENGLISH.interpret(x).form


def sentence(rng, clauses, places):
    def phrase():
        return rng.choice([rng.choice(NAMES), f"{rng.choice(['a', 'the'])} {rng.choice(NOUNS)}"])

    def verb(use):
        return rng.choice(list(VERBS[use]))

    where = [f"{rng.choice(['in', 'on'])} a {noun}" for noun in rng.sample(NOUNS, places)]
    endings = [" ".join([verb("transitive"), "the", rng.choice(NOUNS), *where])]
    if not places:
        endings += [verb("agent only"), verb("theme only"), f"{verb('transitive')} {phrase()}"]
        endings.append(f"was {verb('passive')} by {phrase()}")
    parts = [f"{phrase()} {verb('clause')} that" for _ in range(clauses)]
    text = " ".join([*parts, phrase(), rng.choice(endings), "."])
    return labelled(text[0].upper() + text[1:])


def corpus(seed, count):
    rng = random.Random(seed)
    return [sentence(rng, rng.random() < 0.3, rng.random() < 0.2) for _ in range(count)]


ALONE = [((noun,), ("LAMBDA", "a", ".", noun, "(", "a", ")")) for noun in [*NOUNS[:5], "shark"]]
TRAIN = [*corpus(0, 1500), *map(labelled, ONCE), *ALONE]
TEST = corpus(1, 200)


@pytest.fixture(scope="module")
def theory():
    return infer(TRAIN, budget=100_000)


def test_the_interpreter_gives_the_form_of_cogs():
    assert " ".join(map(str, labelled("Ann said that a cat ate the cake on a box .")[1])) == (
        "* cake ( x _ 7 ) ; say . agent ( x _ 1 , Ann ) AND say . ccomp ( x _ 1 , x _ 5 ) AND "
        "cat ( x _ 4 ) AND eat . agent ( x _ 5 , x _ 4 ) AND eat . theme ( x _ 5 , x _ 7 ) AND "
        "cake . nmod . on ( x _ 7 , x _ 10 ) AND box ( x _ 10 )"
    )


@pytest.mark.slow
def test_new_sentences_are_right_and_mostly_sure(theory):
    guesses = theory.predict_all(x for x, _ in TEST)
    assert [guess.output for guess in guesses] == [y for _, y in TEST]
    assert sum(guess.confidence > 0.93 for guess in guesses) > 190
    assert not theory.beliefs[0].exceptions


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    ["Bob ate a hedgehog .", "Lina ran .", "A fox shattered the box .", "The shark burned a hat ."],
)
def test_a_word_seen_once_or_alone_takes_the_other_roles_of_its_class(theory, text):
    x, y = labelled(text)
    assert theory.label([x]) == [y]


@pytest.mark.slow
def test_the_verb_decides_the_role_of_its_subject(theory):
    for verb, role in [("slept", "agent"), ("rolled", "theme"), ("shattered", "theme")]:
        assert role in theory.label([["A", "dog", verb, "."]])[0]


@pytest.mark.parametrize(("clauses", "places"), [(2, 0), (0, 2), (3, 3), (9, 0), (0, 9)])
def test_deeper_nesting_is_right_and_sure_unless_an_attachment_is_untested(theory, clauses, places):
    assert max(max(nesting(x)) for x, _ in TRAIN) == 1
    rng = random.Random(0)
    for x, y in (sentence(rng, clauses, places) for _ in range(10)):
        guess = theory.predict(x)
        assert guess.output == y
        assert (guess.confidence > 0.9) == (not places)


def test_a_phrase_takes_a_role_that_only_others_of_its_class_had(theory):
    x, y = labelled("The cat on a box slept .")
    assert theory.label([x]) == [y]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "Ann ate the cat on a box in a hat .",
            "no example shows to which word such a phrase attaches",
        ),
        ("Ann slept the cake .", "a word has a role that none of its class has"),
        ("A ate cat .", "a word has a role that none of its class has"),
        ("A zebra slept .", "the input has a word that no example has"),
        ("Ann was ate the cake .", "no example puts a phrase in quite these words"),
        ("slept", "a word has a role that none of its class has"),
        ("", "the theory leaves the output open"),
        ("Ann said that " * 40 + "Bob ran .", "the theory leaves the output open"),
    ],
)
def test_no_sure_answer_on_what_it_has_not_seen(theory, text, reason):
    assert theory.label_or_explain([text.split()]) == [reason]


def test_a_word_that_means_nothing_lowers_the_confidence_and_does_not_end_the_parse(theory):
    guess = theory.predict(["Ann", "ate", "Bob", "today", "."])
    assert guess.output == labelled("Ann ate Bob .")[1] and 0.1 < guess.confidence < 0.9


def test_an_unknown_noun_is_guessed_to_stand_for_itself(theory):
    x, y = labelled("A zebra slept .")
    assert theory.predict(x).output == y


@pytest.mark.filterwarnings("ignore:make_examples gives")
def test_new_examples_are_english_and_use_the_rare_words(theory):
    made = theory.make_examples(0, range(3, 12), 100)
    assert len(made) > 700
    assert all(ENGLISH.interpret(x).form == y for x, y in made)
    rare, common = (sum(noun in x[2:] for x, _ in made) for noun in ("hedgehog", "cat"))
    assert rare > 3 * common > 20


def test_a_rare_verb_keeps_its_form_in_new_examples():
    rng, verbs, rare = random.Random(0), ["walk", "jump", "talk", "yawn"], ["crawl", "nap"]

    def row(name, verb, wish=None):
        done = f"{verb} ( agent = {name} )"
        if wish:
            return f"{name} {wish}ed to {verb} .", f"{wish} ( agent = {name} , xcomp = {done} )"
        return f"{name} {verb}ed .", done

    rows = [row(n, v, w) for n in NAMES for v in verbs for w in (None, None, "want", "wish")]
    rows = [*rng.sample(rows, 90), *(row("Ann", verb, "want") for verb in rare)]
    theory = infer([(x.split(), y.split()) for x, y in rows])
    with pytest.warns(UserWarning, match="no more sentences"):
        made = theory.make_examples(0, [3, 5], 100)
    before = [x[-3] for x, _ in made if x[-2] in rare]
    assert len(before) > 5 and set(before) == {"to"}


def test_the_description_gives_rules_and_classes(theory):
    lines = theory.summary().splitlines()
    assert len(lines) < 30
    assert "  A: the [a1] -> * [a1] ( x _ # ) ;" in lines
    assert any(line.startswith("  B: [A1] was [b2] by [A3] -> [b2] . theme") for line in lines)
    assert any(line.startswith("  b: ") and "ate -> eat" in line for line in lines)


def test_a_trace_has_each_phrase_with_its_output(theory):
    x, y = labelled("Ann said that a cat slept .")
    steps = dict(theory.trace(x))
    assert list(steps)[-1] == " ".join(x) and steps[" ".join(x)] == y
    assert steps["a cat"] == ("cat", "(", "x", "_", 4, ")")
    assert "a cat slept" in steps


def test_a_trace_shows_a_word_with_a_new_ending_as_it_was_typed(theory):
    steps = dict(theory.trace(["Ann", "hoped", "that", "a", "cat", "smiles", "."]))
    assert "smile" in steps["a cat smiles"] and "Ann hoped that a cat smiles ." in steps
    twice, _ = labelled("Ann hoped that a girl ate a cat .")
    twice = (*twice[:-2], "girls", ".")
    assert {"a girl", "a girls"} < dict(theory.trace(twice)).keys()


@pytest.mark.slow
def test_saved_and_exported_theories_answer_alike(theory):
    xs = [x for x, _ in [*TEST, *ALONE, sentence(random.Random(0), 3, 2)]]
    for copy in Theory.from_json(theory.to_json()), pickle.loads(pickle.dumps(theory)):
        assert copy.predict_all(xs) == theory.predict_all(xs)
        assert copy.summary() == theory.summary()
    exec(theory.to_python(), namespace := {})
    sure = [(x, y) for x, y in zip(xs, theory.label(xs), strict=True) if y]
    assert len(sure) > 190 and all(tuple(namespace["f"](x)) == y for x, y in sure)


@pytest.mark.parametrize("position", [2, 4, 9])
def test_a_label_with_a_wrong_position_is_an_exception(position):
    x, y = labelled("Ann ate the cake .")
    rows = [(x, tuple(position if token == 3 else token for token in y)), *corpus(0, 300)]
    (fit,) = search_phrases(Dataset(rows))
    assert fit.wrong == {0: y}


@pytest.mark.slow
def test_wrong_labels_are_suspects_and_spoil_few_answers():
    clean = list(dict.fromkeys(TRAIN))
    noisy = mislabelled(random.Random(0), clean, 0.02)
    theory = infer(noisy, budget=100_000)
    wrong = {index for index, pair in enumerate(clean) if noisy[index] != pair}
    assert len(wrong ^ set(theory.suspects)) <= len(wrong) // 5
    labels = theory.label(x for x, _ in TEST)
    assert sum(label not in (y, None) for label, (_, y) in zip(labels, TEST, strict=True)) == 0
    assert labels.count(None) < 20


def test_nothing_depends_on_how_tokens_are_spelled():
    def renaming(side, seed):
        tokens = sorted({token for pair in TRAIN for token in pair[side]}, key=str)
        return dict(zip(tokens, random.Random(seed).sample(range(999), len(tokens)), strict=True))

    names = renaming(0, 0), renaming(1, 1)

    def renamed(pair):
        return tuple(tuple(map(new.get, side)) for new, side in zip(names, pair, strict=True))

    grammar = search_phrases(Dataset(list(map(renamed, TRAIN))))[0].hypothesis
    for x, y in map(renamed, [*TEST, labelled("Ann ate the cake on a box in a hat .")]):
        assert grammar.answer(x) == y


def test_labels_that_follow_no_rule_give_no_grammar():
    outputs = [y for _, y in TRAIN]
    random.Random(0).shuffle(outputs)
    assert search_phrases(Dataset([(x, y) for (x, _), y in zip(TRAIN, outputs, strict=True)])) == []


def related(rng, verb, adverb=""):
    """Returns `A [never] VERB B` and its meaning. `A precedes B` means that B is after A."""
    people = rng.sample(NAMES, 2)
    roles = [rng.choice(["", "boss", "friend"]) for _ in people]
    a, b = (f"the {r} of {p}" if r else p for r, p in zip(roles, people, strict=True))
    first, second = (f"{r} ( {p} )" if r else p for r, p in zip(roles, people, strict=True))
    if verb == "precedes":
        first, second = second, first
    meaning = f"{'after' if verb in ('follows', 'precedes') else verb[:-1]} ( {first} , {second} )"
    meaning = f"{adverb} ( {meaning} )" if adverb else meaning
    return f"{a} {adverb} {verb} {b}".split(), meaning.split()


@pytest.mark.slow
def test_a_verb_does_not_borrow_the_rules_of_its_converse():
    rng, verbs = random.Random(0), ["follows", "likes", "helps", "calls", "sees"]
    rows = [
        related(rng, rng.choice(verbs), rng.choice(["", "", "", "never", "often"]))
        for _ in range(300)
    ]
    theory = infer(rows + [related(rng, "precedes") for _ in range(6)])
    usual, converse = (related(rng, verb, "never") for verb in ("follows", "precedes"))
    assert theory.label([usual[0]]) == [tuple(usual[1])]
    # No example has an adverb before `precedes`, so its answer is a guess, and must not be sure.
    ((_, _, reason),) = theory.answer([converse[0]])
    assert "a role that none of its class has" in reason


def command(rng):
    """Returns a robot's command, in which an adjective is always before a noun, and its meaning."""

    def thing(depth):
        noun, adjective = rng.choice(NOUNS), rng.choice(["", "", "red", "blue", "small", "big"])
        words = f"the {adjective} {noun}"
        meaning = f"is ( {noun} , {adjective.upper()} )" if adjective else noun
        if not depth or rng.random() < 0.65:
            return words, meaning
        place, (more, inner) = rng.choice(["on", "under", "near"]), thing(depth - 1)
        return f"{words} {place} {more}", f"{place} ( {meaning} , {inner} )"

    verb, (words, meaning) = rng.choice(["take", "drop", "clean"]), thing(2)
    if rng.random() < 0.35:
        goal, inner = thing(1)
        verb, words, meaning = "move", f"{words} to {goal}", f"{meaning} , {inner}"
    return f"{verb} {words}".split(), f"{verb} ( {meaning} )".split()


@pytest.mark.slow
def test_a_word_of_a_new_sentence_has_a_neighbour_on_its_right_that_it_had_before():
    rng, noun = random.Random(0), f"({'|'.join(NOUNS)})"
    thing = f"the( red| blue| small| big)? {noun}"
    new = infer([command(rng) for _ in range(150)]).make_examples(0, [7, 8, 10], 100)
    assert len(new) == 300
    for x, _ in new:
        assert re.fullmatch(
            f"(take|drop|clean|move) {thing}( (on|under|near|to) {thing})*", " ".join(x)
        )
