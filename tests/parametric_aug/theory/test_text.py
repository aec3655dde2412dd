"""Theories of text, against the plain Python of `benchmarks/text_exercises.py`."""

import datetime as dt
import functools
import itertools
import pickle
import random
import re
import subprocess
import sys
import unicodedata

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.text_exercises import EXERCISES, text_exercises
from parametric_aug import Theory, augment, infer
from parametric_aug.proposers.program import run_terms
from parametric_aug.strings.dates import read_date
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.export import to_python
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.terms import Term, apply, constant, variable
from parametric_aug.theory import LISTS, TEXT, Reason, primitive
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import recognise

CLEAN, NOISY = text_exercises(1000), text_exercises(1000, noisy=True)
NAMES = ["Ada Byron", "Alan Turing", "Emmy Noether", "Kurt Gödel", "Grace Hopper"]
INITIALS = list(zip(NAMES, ["A.B.", "A.T.", "E.N.", "K.G.", "G.H."], strict=True))
KINDS = [
    *("last name", "join columns", "slug", "reverse words", "tidy spaces"),
    *("company", "drop two symbols", "default domain", "two decimals", "percent", "total"),
    *("iso date", "twelve hours", "time zone", "two-hour slot", "pad each"),
]


@functools.cache
def theory_of(name):
    return infer(CLEAN[name].examples)


@functools.cache
def initials():
    return infer(INITIALS)


@pytest.mark.slow
def test_a_factor_that_fits_as_well_as_a_quotient_is_unsure_until_more_rows_decide():
    examples, tests, _ = CLEAN["years and months"]  # Rounding 0.08 * months fits these five too.
    inputs, outputs = zip(*tests, strict=True)
    labels = theory_of("years and months").label(inputs)
    assert all(label in (y, None) for label, y in zip(labels, outputs, strict=True))
    guesses = infer([*examples, *tests[:5]]).predict_all(inputs)
    assert [guess.output for guess in guesses] == list(outputs)


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_a_job_is_learned_saved_and_exported(name):
    theory, (inputs, outputs) = theory_of(name), zip(*CLEAN[name].tests, strict=True)
    guesses = theory.predict_all(inputs)
    assert [guess.output for guess in guesses] == list(outputs)
    assert Theory.from_json(theory.to_json()).predict_all(inputs) == guesses
    assert pickle.loads(pickle.dumps(theory)).predict_all(inputs) == guesses
    exec(theory.to_python(), namespace := {})
    assert list(map(namespace["f"], inputs)) == list(outputs)


@pytest.mark.slow
def test_exported_source_needs_only_the_standard_library():
    source = theory_of("twelve hours").to_python() + "print(f('17:05'))"
    run = subprocess.run(
        [sys.executable, "-I", "-S", "-"], input=source.encode(), capture_output=True
    )
    assert run.stdout.decode().strip() == "05:05 PM"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["last name", "money", "iso date", "phone in brackets"])
def test_one_wrong_label_in_ten_is_named_and_does_no_harm(name):
    theory, (inputs, outputs) = infer(NOISY[name].examples), zip(*NOISY[name].tests, strict=True)
    assert theory.suspects == (0,)
    assert [guess.output for guess in theory.predict_all(inputs)] == list(outputs)
    assert not infer(NOISY[name].examples, trust_labels=True, budget=50_000).suspects


def test_three_names_give_initials_and_not_the_middle_character():
    pairs = [("John Okafor", "J.O."), ("Wei Jones", "W.J."), ("Emma Tanaka", "E.T.")]
    assert infer(pairs).predict("Liam Chen").output == "L.C."


def test_a_third_name_leaves_it_unsure_until_an_example_has_one():
    assert initials().label(["Tom Li", "Olga Fatima Haddad"]) == ["T.L.", None]
    theory = infer([*INITIALS, ("Sara Lund Berg", "S.L.B.")])
    assert theory.predict("Olga Fatima Haddad").output == "O.F.H."


def test_a_long_month_and_a_short_day_are_padded_though_no_example_has_both():
    dates = [(2, 25, 2012), (5, 5, 1989), (11, 14, 2019), (3, 9, 2001), (10, 30, 1977)]
    theory = infer([(f"{m}/{d}/{y}", f"{y}-{m:02}-{d:02}") for m, d, y in dates])
    assert theory.predict("12/7/2018").output == "2018-12-07"


def test_dates_that_can_be_read_either_way_leave_it_unsure():
    theory = infer([(f"{n}/{n}/20{n:02}", f"{dt.date(2000, n, 1):%B}") for n in (1, 3, 4, 8, 11)])
    assert theory.label(["5/5/2020", "2/9/2020"]) == ["May", None]
    assert theory.ask(["5/5/2020", "2/9/2020"]) == "2/9/2020"


@pytest.mark.slow
def test_a_table_inside_a_template_knows_only_its_keys():
    names = {"fr": "French", "de": "German", "sw": "Kiswahili"}
    rows = zip(itertools.cycle(names), ["map", "oak", "river", "tea", "lamp", "fox"] * 2)
    theory = infer([(f"{w}{n}.{k}", f"{w}{n} is in {names[k]}!") for n, (k, w) in enumerate(rows)])
    assert theory.label(["stone77.sw", "stone77.xx"]) == ["stone77 is in Kiswahili!", None]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_accent_stays_with_its_letter(form):
    spelled = functools.partial(unicodedata.normalize, form)
    assert initials().predict(spelled("Émile Ångström")).output == spelled("É.Å.")


def test_a_script_without_case_needs_its_own_examples_and_keeps_its_vowel_signs():
    assert initials().label(["किरण शर्मा", "Tom McDonald"]) in ([None, None], [None, "T.M."])
    pairs = [("अमित जोशी", "अ.जो."), ("सुनील गुप्ता", "सु.गु."), ("दीपक सिंह", "दी.सिं.")]
    assert infer(pairs).predict("किरण शर्मा").output == "कि.श."


def test_an_initial_is_a_whole_grapheme_cluster_in_the_theory_and_its_export():
    theory = infer([("अमित", "अ"), ("सुनील", "सु"), ("दीपक", "दी"), ("ไก่", "ไ"), ("ｱｲｳ", "ｱ")])
    exec(theory.to_python(), namespace := {})
    names, whole = ["प्रिया", "น้ำตาล", "ｶﾞｽ"], ["प्रि", "น้ำ", "ｶﾞ"]
    assert [y for y, _ in theory.predict_all(names)] == list(map(namespace["f"], names)) == whole
    source = theory.to_python() + "assert f('E\\u0301mile') == 'E\\u0301' and f('東京') == '東'"
    subprocess.run([sys.executable, "-I", "-S", "-"], input=source.encode(), check=True)


def test_strokes_are_accents_and_other_letters_are_left_open():
    given = {"Málaga": "Malaga", "Zürich": "Zurich", "Besançon": "Besancon", "Évora": "Evora"}
    theory = infer([*given.items(), ("Oslo", "Oslo")])
    assert theory.label(["Łódź", "Søren", "Андрей", "Gießen"]) == ["Lodz", "Soren", None, None]
    assert theory.predict("Андрей").output == "Андрей"
    assert "what becomes of" in theory.label_or_explain(["Gießen"])[0]
    only_marks = infer([*given.items(), ("Łódź", "Łodz"), ("Søren", "Søren")])
    assert only_marks.predict("Głogów").output == "Głogow"


def test_the_case_of_a_turkish_i_is_not_sure_unless_an_example_shows_it():
    theory = infer([(x, x.lower()) for x in ["ANKARA", "BURSA", "MÜNCHEN", "OSLO", "LIMA"]])
    assert theory.label(["İZMİR", "DİYARBAKIR", "KÖLN"]) == [None, None, "köln"]


def test_an_input_of_another_format_gets_a_reason_that_is_no_output():
    sure, unsure = initials().label_or_explain(["Tom Li", "Li, Tom (3)"])
    assert sure == "T.L." and not isinstance(sure, Reason)
    assert isinstance(unsure, Reason) and initials().is_unlike_examples("Li, Tom (3)")


@pytest.mark.slow
def test_outputs_that_follow_no_rule_give_no_sure_answer():
    rng = random.Random(0)
    for outputs in (["yes", "no"], ["".join(rng.sample("abcdefgh", 4)) for _ in range(50)]):
        pairs = [(x, rng.choice(outputs)) for x, _ in CLEAN["slug"].tests[:10]]
        theory = infer(pairs, budget=200_000)
        assert set(theory.label(x for x, _ in CLEAN["slug"].tests[10:])) == {None}


def test_outputs_that_recur_are_not_all_taken_for_copying_errors():
    theory = infer(
        [(f"{n}:00", f"{n // 20 * 20}:00-{n // 20 * 20 + 19}:00") for n in (0, 25, 3, 15, 34)]
    )
    assert theory.predict("12:00").output == "0:00-19:00" and not theory.beliefs[0].exceptions


@pytest.mark.slow
def test_a_day_of_one_digit_is_doubted_if_no_example_has_one():
    pairs = [(f"2001-0{m}-{d}", f"{d}/{m}/2001") for m, d in ((1, 22), (3, 15), (7, 30), (9, 11))]
    assert infer(pairs).predict("2001-04-06").output == "6/4/2001"
    assert infer(pairs).label(["2001-04-06"]) == [None]


def test_the_order_of_the_examples_does_not_matter():
    assert infer(INITIALS[::-1]).predict("A B C") == initials().predict("A B C")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "is_well_formed"),
    [
        ("iso date", lambda x: dt.datetime.strptime(x, "%m/%d/%Y")),
        ("phone in brackets", re.compile(r"\d{3}-\d{3}-\d{4}").fullmatch),
        ("login", lambda x: re.fullmatch(r"\w+ \w+", x) and x.istitle()),
        ("join columns", lambda x: len(x) == 2 and all(map(str.istitle, x))),
    ],
)
def test_new_examples_are_well_formed_and_right(name, is_well_formed):
    pairs = augment(jax.random.key(0), CLEAN[name].examples, per_length=100).pairs
    assert len(set(pairs)) == len(pairs) >= 100
    assert all(is_well_formed(x) and y == EXERCISES[name][1](x) for x, y in pairs)


def test_augment_labels_the_users_own_strings():
    result = augment(jax.random.key(0), INITIALS, inputs=["Tom Li", "Ada Byron", "42"])
    assert result.pairs == [("Tom Li", "T.L.")]
    with pytest.raises(TypeError, match="only the augmenter laws"):
        augment(jax.random.key(0), INITIALS, "geca")


@pytest.mark.slow
def test_sample_gives_ids_of_characters_under_jit():
    theory = theory_of("iso date")
    examples, valid = jax.jit(lambda key: theory.sample(key, 16, 10))(jax.random.key(0))
    inputs, outputs = (map("".join, theory.vocabulary.decode(side)) for side in examples)
    assert valid.all() and list(map(EXERCISES["iso date"][1], inputs)) == list(outputs)


@primitive
def rot13(text: str) -> str:
    return "".join(chr((ord(c) - 84) % 26 + 97) if c.islower() else c for c in text)


def test_a_primitive_of_ones_own_works_inside_a_template():
    pairs = [(x, f"<{rot13(x.split()[1])}>") for x in NAMES]
    theory = infer(pairs, dsl=TEXT.add(rot13))
    assert theory.predict("Tom Lane").output == "<Lnar>"
    with pytest.raises(ValueError, match="rot13"):
        Theory.from_json(theory.to_json())
    assert Theory.from_json(theory.to_json(), dsl=TEXT.add(rot13)).best == theory.best


@pytest.mark.parametrize("dsl", [None, LISTS])
def test_characters_are_a_list_where_text_has_no_rule_or_the_dsl_says_so(dsl):
    theory = infer([(x, x[::2]) for x in NAMES], dsl=dsl, budget=200_000)
    loaded = Theory.from_json(theory.to_json())
    exec(theory.to_python(), namespace := {})
    assert loaded.predict("abcdefg").output == namespace["f"]("abcdefg") == "aceg"


@pytest.mark.parametrize(
    ("pairs", "options", "error", "message"),
    [
        ([("a", "b"), ([1], [2])], {}, TypeError, "of different kinds"),
        ([("a" * 1025, "b")], {}, ValueError, "limit is 1024"),
        ([("a", "b")], {"assume": ["any_order"]}, ValueError, "about lists of tokens"),
        ([([1], [2])], {"dsl": TEXT}, TypeError, "this DSL cannot turn a list"),
    ],
)
def test_bad_examples_are_refused(pairs, options, error, message):
    with pytest.raises(error, match=message):
        infer(pairs, **options)


def test_new_inputs_must_have_the_examples_columns():
    assert initials().predict(["Tom Li"]).output == initials().predict(np.str_("Tom Li")).output
    with pytest.raises(ValueError, match="has 2 columns"):
        initials().predict(["Tom", "Li"])
    with pytest.raises(TypeError, match="a list of inputs"):
        initials().label("Tom Li")


ODD_TEXT = st.text("ab Z09.-/:%{'\"\\\n\0é\u0301²٣<", max_size=8)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.tuples(ODD_TEXT, ODD_TEXT), min_size=1, max_size=4), st.booleans())
def test_any_strings_give_a_theory_that_can_be_printed_and_saved(pairs, related):
    pairs = [(x, x[1:] + "%" + x[:1] if related else y) for x, y in pairs]
    theory = infer(pairs, budget=30_000)
    assert str(Theory.from_json(theory.to_json())) == str(theory)


PRIOR = Prior(TEXT, Dataset([("a, 1", "b")], kinds=recognise([("a", "b")])[0]))
CONSTANTS = {
    "str": ["", "-", "'"],
    "list": [("a", "Ab")],
    "int": [-1, 0, 1, 3],
    "pattern": [" ", "<digits>", "<letters>", "0"],
    "decimal": ["0.5", "10"],
    "picture": ["0", "#,##0.0#"],
    "layout": ["%d %b", "%-I%p"],
    "order": ["mdy", "hms"],
    "duration": ["1h", "-7d"],
    "language": ["fr"],
    "locale": ["fr", "en_IN"],
    "namestyle": ["MMMM", "EEE"],
    "zone": ["Europe/Paris"],
    "urlpart": ["hostname", "path", "?q"],
    "hostpart": ["domain", "subdomain"],
}
INPUTS = ["", "Ab 012", "3/4/2020 17:05", "e\u0301 -1,234.5 x", "2", "www.example.co.uk/a?q=b+c"]


def draw(rng, hole, depth):
    choices = list(PRIOR.grammar.chances(hole))
    leaves = [choice for choice in choices if not isinstance(choice, Production)]
    if depth <= 0:
        choices = leaves or [c for c in choices if c.primitive.name in ("date", "has")]
    choice = rng.choice(choices)
    if isinstance(choice, Production):
        holes = choice.holes(hole.frame)
        return apply(choice.primitive, *(draw(rng, h, depth - rng.randint(1, 2)) for h in holes))
    if isinstance(choice, Term):
        return choice
    if "x" in leaves and rng.random() < 0.5:
        return variable("x")
    return constant(rng.choice(CONSTANTS[hole.type.name])) if choice[0] == "#" else variable(choice)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_a_random_term_gives_the_same_in_a_batch_compiled_and_exported(seed):
    term = draw(random.Random(seed), PRIOR.grammar.root, 3)
    run = compile_terms([term])
    exec(to_python(term, PRIOR.data.kinds), namespace := {})
    for x, value in zip(INPUTS, run_terms([term], INPUTS)[0], strict=True):
        assert run(x) == (value,)
        assert value is None or namespace["f"](x) == value


def test_every_hole_has_chances_that_sum_to_one():
    grammar = PRIOR.grammar
    for production in itertools.chain(*grammar.productions.values()):
        for hole in production.holes(grammar.root.frame):
            assert sum(grammar.chances(hole).values()) == pytest.approx(1)


@pytest.mark.slow
def test_a_contested_letter_is_settled_only_where_the_output_depends_on_it():
    names = ["İpek KAYA", "Can ASLAN", "Ece DURMAZ", "Mert AKSOY", "Eda POLAT"]
    theory = infer([(name, name.split()[1].lower()) for name in names])
    assert theory.label(["Can İNAN", "Can TUNA"]) == [None, "tuna"]
    names = ["Straße José", "Weg Émile", "Platz Müller", "Ufer Niño", "Ring Zoë"]
    plain = ["Jose", "Emile", "Muller", "Nino", "Zoe"]
    theory = infer(list(zip(names, plain, strict=True)))
    assert theory.label(["Weg Weiß", "Weg René"]) == [None, "Rene"]
    theory = infer([*zip(names, plain, strict=True), ("Tor Groß", "Groß")])
    assert theory.label(["Weg Weiß"]) == ["Weiß"]


@pytest.mark.slow
def test_rare_letters_get_the_right_answer_or_no_sure_one():
    accents = {"José": "Jose", "Émile": "Emile", "Müller": "Muller", "Niño": "Nino", "Zoë": "Zoe"}
    assert infer(accents.items()).label(["\u01c5emal", "Łódź"]) == [None, "Lodz"]
    towns = ["İZMİR", "İZNİK", "MERSİN", "EDİRNE", "BURSA", "SİVAS"]
    theory = infer([(town, town.replace("İ", "i").lower()) for town in towns])
    assert theory.label(["AYDIN", "RİZE"]) == [None, "rize"]
    theory = infer([(town, town.lower()) for town in ("PARIS", "LIMA", "OSLO", "RIGA", "BERN")])
    assert theory.label(["IĞDIR", "DELHI"]) == [None, "delhi"]
    assert read_date("4:20 \uff30\uff2d", "mdy")[0].hour == 16
