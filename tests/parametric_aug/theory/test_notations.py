"""The phrase grammar on movement, on many notations, and on loosely worded questions.

The right answers come from `benchmarks/slog.py`, which builds each sentence with its meaning.
"""

import dataclasses
import functools
import itertools
import math
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import notations, slog
from benchmarks.composition import mislabelled
from benchmarks.notations import tokens
from parametric_aug import infer
from parametric_aug.proposers.phrases import search_phrases
from parametric_aug.proposers.phrases.chart import Chart
from parametric_aug.proposers.phrases.induction.lexicon import find_lexicon
from parametric_aug.proposers.phrases.spans import LENGTHS, gap_spans
from parametric_aug.theory import Theory
from parametric_aug.values.noise import Dataset


def entries(text):
    return [(word, word.removesuffix("ed")) for word in text.split()]


SEEING, GIVING = entries("helped kicked painted lifted"), entries("handed mailed offered")
WORDS = {
    "noun": entries("cat dog girl boy cake box hat cup bird fox hen pig cow ant bee owl rat elk"),
    "name": entries("Ann Bob Cy Dee Eli Flo Gus Hal Ida Jo"),
    "agent": entries("walked jumped talked"),
    "infinitive": entries("walk jump talk"),
    "theme": entries("melted rolled burned"),
    "agent ccomp": entries("claimed dreamed"),
    "agent xcomp": entries("wanted needed"),
    **dict.fromkeys(["agent theme", "passive theme", "passive theme agent"], SEEING),
    **dict.fromkeys(["agent theme recipient", "agent recipient theme"], GIVING),
    **dict.fromkeys(["passive theme recipient", "passive recipient theme agent"], GIVING),
}


def training_rows(count):
    """As in SLOG, only objects are modified, and only transitive clauses are asked about."""
    s = slog.Speaker(WORDS, random.Random(0))
    kinds = [
        *[lambda: s.reported(0)] * 8,
        lambda: s.reported(s.rng.randint(1, 2)),
        lambda: s.seeing(s.placed(s.rng.randint(1, 2))),
        lambda: s.seeing(s.relative()),
        lambda: s.seeing(s.centred(s.rng.randint(1, 2))),
        lambda: s.about(s.plain(), "agent xcomp"),
        lambda: s.about(slog.WHO, "agent theme"),
        lambda: slog.asking("What", s.clause("agent theme", s.plain(), slog.HOLE, is_bare=True)),
    ]
    return [slog.labelled(s.rng.choice(kinds)()) for _ in range(count)]


TRAIN = training_rows(900)


def cases(name, count=6):
    speaker = slog.Speaker(WORDS, random.Random(1))
    return [slog.labelled(slog.CASES[name](speaker)) for _ in range(count)]


@functools.cache
def grammar(notation):
    rows = [(x, notations.rewritten(y, notation)) for x, y in TRAIN]
    return search_phrases(Dataset(rows))[0].hypothesis


# The bare forms of these verbs are in no training row.
NEW_FORMS = (
    "a question of the indirect object",
    "a question of a direct object",
    "a question with long movement",
)


@pytest.mark.parametrize("case", [name for name in slog.CASES if name not in NEW_FORMS])
def test_each_structural_case_of_slog(case):
    for x, y in cases(case):
        assert grammar("functional").answer(x) == y


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Who did Ann mail the cake to ?", "mail ( agent = Ann , theme = * cake , recipient = ? )"),
        ("What did Ann mail to Bob ?", "mail ( agent = Ann , theme = ? , recipient = Bob )"),
        (
            "What did Ann claim that Bob kicked ?",
            "claim ( agent = Ann , ccomp = kick ( agent = Bob , theme = ? ) )",
        ),
    ],
)
def test_a_phrase_moves_from_a_new_place_and_a_verb_may_have_a_new_ending(text, meaning):
    assert grammar("functional").answer(tokens(text)) == tokens(meaning)
    reasons = [doubt.reason for doubt in grammar("functional").doubts(tokens(text)) if doubt.size]
    assert "the input has a word that no example has" in reasons


@pytest.mark.slow
@pytest.mark.parametrize("notation", ["lisp", "json", "postfix", "penman", "top", "sorted roles"])
def test_the_notation_is_found_from_the_examples(notation):
    names = (
        "3 centre embeddings",
        "a place on the subject",
        "a relative clause on the indirect object",
    )
    for x, y in itertools.chain(*(cases(name, 3) for name in names)):
        assert grammar(notation).answer(x) == notations.rewritten(y, notation)


@pytest.mark.slow
def test_without_brackets_only_known_patterns_are_sure():
    rows = [(x, notations.rewritten(y, "polish")) for x, y in TRAIN if len(set(x)) == len(x)]
    theory = infer(rows[:400], budget=50_000)
    new = [x for x, _ in cases("a relative clause on the indirect object")]
    assert theory.label(new) == [None] * len(new)
    labels = theory.label(x for x, _ in rows[400:500])
    assert all(label in (y, None) for label, (_, y) in zip(labels, rows[400:500], strict=True))
    assert labels.count(None) < 60


def test_a_slot_that_only_had_words_takes_phrases_if_those_words_do_elsewhere():
    def without_stars(pair):
        return pair[0], tuple(token for token in pair[1] if token != "*")

    plain = search_phrases(Dataset(list(map(without_stars, TRAIN))))[0].hypothesis
    for x, y in map(without_stars, cases("a place on the subject")):
        assert plain.answer(x) == y


@pytest.mark.parametrize("seed", range(3))
def test_wrong_labels_do_not_make_a_word_of_the_article(seed):
    lexicon = find_lexicon(mislabelled(random.Random(seed), training_rows(4000), 0.05))
    assert "the" not in lexicon and lexicon["kicked"] == "kick" and lexicon["cat"] == "cat"


def toy(rng, write):
    """Adjectives, `near` and `and`. `write` turns a head and its arguments into tokens."""
    nouns = iter(rng.sample([word for word, _ in WORDS["noun"]], 8))

    def phrase():
        noun = next(nouns)
        if (draw := rng.random()) < 0.25:
            return f"the {(colour := rng.choice(['red', 'old', 'shy']))} {noun}", write(
                colour, noun
            )
        if draw < 0.5:
            return f"the {noun} near the {(other := next(nouns))}", write("near", noun, other)
        return f"the {noun}", noun

    (subject, who), (thing, what), verbs = phrase(), phrase(), rng.sample(SEEING, 2)
    said, meant = f"{subject} {verbs[0][0]} {thing}", write(verbs[0][1], who, what)
    if rng.random() < 0.2:
        thing, what = phrase()
        said, meant = (
            f"{said} and {verbs[1][0]} {thing}",
            write("both", meant, write(verbs[1][1], who, what)),
        )
    return tokens(said), tokens(meant)


@pytest.mark.slow
@pytest.mark.parametrize(
    "write",
    [
        lambda head, *parts: f"{head} ( {' , '.join(parts)} )",
        lambda head, *parts: f"[IN:{head.upper()} {' | '.join(parts)} ]",
    ],
    ids=["terms", "joined openers"],
)
def test_sentences_and_noun_phrases_that_are_written_alike_stay_apart(write):
    rng = random.Random(0)
    rows = [toy(rng, write) for _ in range(560)]
    (fit,) = search_phrases(Dataset(rows[:500]))
    assert sum(fit.hypothesis.answer(x) == y for x, y in rows[500:]) >= 58


def test_numerals_name_positions_even_where_the_patterns_are_few():
    def row(a, b, *near):
        verb, token = SEEING[len(a + b) % 4]
        said, meant = f"the {a} {verb} the {b}", f"{a} ( 2 ) & {token} ( 3 , 2 , 5 ) & {b} ( 5 )"
        for at, noun in zip(itertools.count(5, 3), near):
            said, meant = (
                f"{said} near the {noun}",
                f"{meant} & near ( {at} , {at + 3} ) & {noun} ( {at + 3} )",
            )
        return tokens(said), tokens(meant)

    rng, nouns = random.Random(0), [word for word, _ in WORDS["noun"]]
    (fit,) = search_phrases(
        Dataset([row(*rng.sample(nouns, rng.randint(2, 3))) for _ in range(150)])
    )
    x, y = row("cat", "dog", "hen", "cat")
    assert fit.hypothesis.answer(x) == y


@given(st.integers(0, 2**32), st.integers(1, 10))
def test_a_gaps_weight_is_that_of_its_length_times_those_of_its_words(seed, size):
    rng = np.random.default_rng(seed)
    of_words, of_lengths = rng.random((1, size)) + 0.1, rng.random((1, LENGTHS))
    is_known = (rng.random(size) < 0.9).tolist()
    (spans,) = gap_spans(of_words, of_lengths, is_known)
    for start, stop in itertools.product(range(size + 1), repeat=2):
        length = sum(is_known[start:stop])
        of_length = of_lengths[0, min(length, LENGTHS - 1)] / 2 ** max(length - LENGTHS + 1, 0)
        of_length *= start <= stop
        assert spans[start, stop] == pytest.approx(of_length * math.prod(of_words[0, start:stop]))


STATES = ["ohio", "utah", "iowa", "texas", "maine", "idaho", "oregon", "nevada", "kansas", "alaska"]
OPENINGS = ["what are the", "name the", "give me the", "list all the", "which are the", "show the"]
KINDS = {"river": ["rivers", "streams"], "city": ["cities", "towns"], "lake": ["lakes"]}


def question(rng):
    """Several wordings mean the same, many words mean nothing, and `in_state` has no one word."""
    state, kind = rng.choice(STATES), rng.choice(list(KINDS))
    said, meant = state, f"state ( {state} )"
    if rng.random() < 0.3:
        said = rng.choice(
            ["states next to {}", "states that border {}", "the neighbours of {}"]
        ).format(said)
        meant = f"next_to ( {meant} )"
    said = f"{rng.choice(KINDS[kind])} {rng.choice(['in', 'of', 'that are in', 'found in'])} {said}"
    meant = f"{kind} ( in_state ( {meant} ) )"
    if rng.random() < 0.3:
        said, meant = f"{rng.choice(['major', 'big', 'large'])} {said}", f"major ( {meant} )"
    if rng.random() < 0.3:
        return tokens(f"{rng.choice(['how many', 'count the'])} {said}"), tokens(
            f"answer ( count ( {meant} ) )"
        )
    return tokens(f"{rng.choice(OPENINGS)} {said}{rng.choice(['', '', ' please'])}"), tokens(
        f"answer ( {meant} )"
    )


QUESTIONS = [question(rng) for rng in [random.Random(0)] for _ in range(200)]


@pytest.fixture(scope="module")
def theory():
    return infer(QUESTIONS[:120], budget=50_000)


def test_loosely_worded_questions(theory):
    guesses = theory.predict_all(x for x, _ in QUESTIONS[120:])
    right = [guess.output == y for guess, (_, y) in zip(guesses, QUESTIONS[120:], strict=True)]
    sure = [
        is_right for is_right, guess in zip(right, guesses, strict=True) if guess.confidence >= 0.9
    ]
    assert sum(right) >= 76 and len(sure) >= 40 and all(sure)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("name the rivers in vermont", "answer ( river ( in_state ( state ( vermont ) ) ) )"),
        ("kindly name the lakes in ohio", "answer ( lake ( in_state ( state ( ohio ) ) ) )"),
        ("name the stream in ohio", "answer ( river ( in_state ( state ( ohio ) ) ) )"),
    ],
)
def test_an_unknown_word_is_copied_or_passed_over_or_read_as_another_form(theory, text, meaning):
    (answer,) = theory.answer([tokens(text)])
    assert answer.output == tokens(meaning)
    assert answer.reason == "the input has a word that no example has"


def test_parses_are_drawn_as_often_as_their_stated_chances(theory):
    chart = Chart(theory.beliefs[0].hypothesis.reader.weights, tokens("blip zork rivers in ohio"))
    draws = list(itertools.islice(chart.parses(random.Random(0)), 3000))
    chances = dict(draws)
    assert len(chances) > 3 and 0.95 < sum(chances.values()) <= 1 + 1e-9
    for parse, chance in chances.items():
        assert sum(drawn == parse for drawn, _ in draws) / len(draws) == pytest.approx(
            chance, abs=0.03
        )


def test_the_export_runs_without_this_package(theory, tmp_path):
    xs = [x for x, _ in QUESTIONS[120:130]]
    code = "import sys\nsys.modules['parametric_aug'] = None\n" + theory.to_python()
    code += f"print([f(x) for x in {xs!r}])"
    (tmp_path / "exported.py").write_text(code, "utf-8")
    printed = subprocess.check_output([sys.executable, tmp_path / "exported.py"], text=True)
    assert printed.strip() == str([list(guess.output) for guess in theory.predict_all(xs)])


def superlative(rng):
    """`largest` stands between the words of the two phrases below it, where no rule sees it."""
    kind, size = rng.choice(list(KINDS)), rng.choice(["area", "population", "density", "height"])
    most, verb = rng.choice(["largest", "smallest"]), rng.choice(["has", "with", "having"])
    said = f"{rng.choice(OPENINGS)} {rng.choice(KINDS[kind])} {verb} the {most} {size}"
    return tokens(said), tokens(f"answer ( {most}_one ( {size}_of ( every_{kind} ( all ) ) ) )")


@pytest.mark.slow
def test_the_ranking_mends_errors_of_the_rules_and_is_saved_and_exported():
    rng = random.Random(0)
    rows = list(dict.fromkeys(superlative(rng) for _ in range(200)))
    theory = infer([*QUESTIONS[:60], *rows[:90]], budget=50_000)
    reader, (xs, ys) = theory.beliefs[0].hypothesis.reader, zip(*rows[90:130], strict=True)
    ranked, unranked = (
        sum(one.read(x).output == y for x, y in zip(xs, ys, strict=True))
        for one in (reader, dataclasses.replace(reader, ranking={}))
    )
    assert ranked >= 36 and ranked > unranked + 3
    assert Theory.from_json(theory.to_json()).predict_all(xs) == theory.predict_all(xs)
    exec(theory.to_python(), namespace := {})
    assert [tuple(namespace["f"](x)) for x in xs] == [reader.read(x).output for x in xs]


def test_an_idiom_is_kept_where_the_rules_often_err():
    idiom = (
        tokens("name the lakes of iowa"),
        tokens("answer ( count ( next_to ( state ( iowa ) ) ) )"),
    )
    (fit,) = search_phrases(Dataset([*QUESTIONS[:25], idiom]))
    assert fit.hypothesis.answer(idiom[0]) == idiom[1]
