"""The factors between units of measure, from `scipy.constants`.

Labels show such a factor to a few digits only, and its other digits would be dear to spell out. So
a known factor is a cheap constant, and is tried wherever the labels allow it.
"""

import functools
from decimal import Decimal

_UNITS = (
    *("inch", "foot", "yard", "mile", "nautical_mile", "acre", "mph", "knot", "degree"),
    *("pound", "ounce", "troy_ounce", "stone", "short_ton", "gallon", "gallon_imp", "fluid_ounce"),
    *("barrel", "psi", "atm", "mmHg", "calorie", "Btu", "hp", "pound_force"),
)
_POWERS = (0, 2, 3, -3, 6, -4, 1)
"""The metric unit may be the SI one, or one such as centimetres, grams, millilitres or hectares."""


@functools.cache
def unit_factors() -> dict[str, float]:
    """Returns the size of each unit in each metric one, as text and as a number.

    >>> "2.54" in unit_factors(), "453.59237" in unit_factors()
    (True, True)
    """
    from scipy import constants  # It is slow to import, and most tasks have no need of it.

    sizes = (Decimal(f"{getattr(constants, unit):.13g}") for unit in _UNITS)
    texts = (f"{size.scaleb(power).normalize():f}" for size in sizes for power in _POWERS)
    return {text: float(text) for text in texts}
