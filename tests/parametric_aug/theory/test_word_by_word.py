"""A grammar with no operators takes its new inputs from the examples' format."""

import random
import re

import pytest

from benchmarks.row_kinds.developed import KINDS
from parametric_aug import infer

pytestmark = pytest.mark.slow

NESTED = [x for x, _ in KINDS["brackets"].examples(random.Random(0))]
CIPHER = str.maketrans("abcde", "qzxwp")


def as_word(character):
    return 2 * character if character.isalpha() else character


def enciphered(texts, token):
    return infer([(list(map(token, x)), list(map(token, x.translate(CIPHER)))) for x in texts])


@pytest.mark.parametrize("token", [str, as_word], ids=["characters", "words"])
@pytest.mark.parametrize("more", [[], ["a"]], ids=["nested", "with a letter alone"])
def test_the_brackets_of_new_inputs_stay_balanced(token, more):
    theory = enciphered(NESTED + more, token)
    assert theory.best.startswith("a grammar") and theory.uses_input_model
    new = theory.make_examples(0, [6, 9], 30)
    assert len(new) == 60
    for x, _ in new:
        rest = re.sub("[a-e]", "", "".join(token[0] for token in x))
        for _ in x:
            rest = rest.replace("()", "").replace("[]", "")
        assert not rest


def test_a_word_that_is_only_shown_alone_is_put_among_the_others():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcd", k=rng.randint(2, 6))) for _ in range(30)]
    new = enciphered([*texts, "a", "e"], as_word).make_examples(0, [4], 30)
    assert any("ee" in x and "pp" in y for x, y in new)
