"""The signs that an answer may be wrong. `theory/confidence/chance.py` says what each is worth."""

import enum
from typing import NamedTuple


class Sign(enum.IntEnum):
    """A feature of an answer. Its size is 0 or more, and a larger size never adds confidence."""

    # Of the theory, and so the same for every input. See `evidence.py`.
    FEW_EXAMPLES = 0
    VERY_FEW_EXAMPLES = enum.auto()
    LITTLE_COMPRESSED = enum.auto()
    NO_RULE = enum.auto()
    SPENT_BUDGET = enum.auto()
    FEW_LABELS = enum.auto()
    BRANCHES = enum.auto()
    OVERRULES = enum.auto()
    SLIPS = enum.auto()
    EXCEPTIONS = enum.auto()

    # Of the posterior's vote on the input.
    OUTVOTED = enum.auto()
    DISSENT = enum.auto()
    SILENCE = enum.auto()

    # Of the input, against those of the examples.
    UNLIKE = enum.auto()
    NEW_SHAPE = enum.auto()
    FEW_OF_SHAPE = enum.auto()
    NEW_CHARACTER = enum.auto()
    NEW_WORD = enum.auto()
    IGNORED_WORD = enum.auto()
    IGNORED_UNIT = enum.auto()
    LONGER = enum.auto()
    FIRST_REPEAT = enum.auto()
    SPECIAL_TOKEN = enum.auto()
    NEAR_EXCEPTION = enum.auto()
    UNLABELLED_GROUP = enum.auto()

    # Of the program's steps on the input, against its steps on the examples.
    UNTESTED_CASE = enum.auto()
    RARE_PATH = enum.auto()
    NEW_STEP = enum.auto()
    NEW_ANSWER_SHAPE = enum.auto()
    NEW_ANSWER_CHARACTER = enum.auto()
    NEW_ANSWER_SIZE = enum.auto()


class Doubt(NamedTuple):
    """A sign, its size, and what a user is told if it is the gravest."""

    sign: Sign
    size: float
    reason: str
