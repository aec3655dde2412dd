"""What the user's inputs look like, and how to draw more of them. See docs/inputs.md."""

from parametric_aug.inputs.lists import fit_inputs
from parametric_aug.inputs.model import InputModel

__all__ = ["InputModel", "fit_inputs"]
