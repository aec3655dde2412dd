"""The signs that an answer may be wrong. `theory/confidence/chance.py` says what each is worth."""

import enum
from typing import NamedTuple


class Sign(enum.IntEnum):
    """A feature of an answer. Its size is 0 or more, and a larger size never adds confidence.

    The comments give the sizes. A condition has size 1 where it holds. Constancy is how surely the
    examples keep to a few values in some place, from 0 to 1: see `confidence/coverage.py`.
    """

    # Of the theory, and so the same for every input. See `evidence.py` and `exceptions.py`.
    FEW_EXAMPLES = 0  # 1 for two right examples, 0.13 for three, and soon 0.
    LITTLE_COMPRESSED = enum.auto()  # The hypothesis's cost, as a share of what it explains.
    NO_RULE = enum.auto()  # The posterior of "none of these hypotheses".
    SPENT_BUDGET = enum.auto()  # As `LITTLE_COMPRESSED`, if the search was cut short.
    FEW_DISTINCT_OUTPUTS = enum.auto()  # With one or two, 1 / (the rarer one's count + 2).
    LONE_CASES = enum.auto()  # The share of examples that have a branch each, or are overruled.
    OVERRULES = enum.auto()  # It gets an example wrong that does not look like a slip.
    SLIPS = enum.auto()  # The share of the examples that are wrong and look like slips.
    EXCEPTIONS = (
        enum.auto()
    )  # A bound on the share that are wrong with no slip or trait to say why.

    # Of the posterior's vote on the input.
    OUTVOTED = enum.auto()  # The share of the answering weight that is behind other answers.
    DISSENT = enum.auto()  # The square root of the weight behind other answers.
    SILENCE = enum.auto()  # The weight that gives no answer.

    # Of the input, against those of the examples. See `novelty.py` and `lists.py`.
    UNLIKE = enum.auto()  # The input model does not allow it.
    NEW_SHAPE = enum.auto()  # It has a new layout or case, such as zero: the constancy there.
    FEW_OF_SHAPE = enum.auto()  # About 1 / (the examples of its shape + 1).
    NEW_CHARACTER = enum.auto()  # It has a class of character that no example has.
    NEW_WORD = enum.auto()  # The program uses a new word: grows with the constancy there.
    IGNORED_WORD = enum.auto()  # The same, for a word that the program ignores.
    IGNORED_UNIT = enum.auto()  # The same, if the program also computes with numbers or dates.
    LONGER = enum.auto()  # It is longer than every example: more for a long program.
    FIRST_REPEAT = enum.auto()  # It repeats a token, and no example does.
    SPECIAL_TOKEN = enum.auto()  # Its share of the tokens not yet seen: more for a short program.
    NEAR_EXCEPTION = enum.auto()  # It is more like an overruled example than like the others.
    UNLABELLED_GROUP = enum.auto()  # It is in a sizeable group of the pool that has no example.

    # Of the program's steps on the input, against its steps on the examples.
    UNTESTED_CASE = enum.auto()  # It reaches a branch, a tie or a convention that no example does.
    RARE_PATH = enum.auto()  # About 1 / (the examples that take the same branches + 1).
    NEW_STEP = enum.auto()  # A step's value has a new trait: the constancy there.
    NEW_ANSWER_SHAPE = enum.auto()  # The answer has a new layout or case: grows with the constancy.
    NEW_ANSWER_CHARACTER = enum.auto()  # It has a class of character that no label has.
    NEW_ANSWER_SIZE = enum.auto()  # It has a new width, where the labels have just one.

    # Of a grammar of phrases, on a sentence that it had to parse.
    NEW_PATTERN = enum.auto()  # Its share of errors on held-out patterns.


class Doubt(NamedTuple):
    """A sign, its size, and what a user is told if it is the gravest."""

    sign: Sign
    size: float
    reason: str
