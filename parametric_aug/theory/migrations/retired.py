"""Primitives that no domain has any longer. Saved theories name them, so they must not change."""

from parametric_aug.synthesis.primitives import primitive


@primitive(inline=True, form="conditional")
def choose(test: bool, yes: str, no: str) -> str:
    return yes if test else no
