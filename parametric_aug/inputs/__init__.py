"""What the user's inputs look like, and how to draw more of them. See docs/inputs.md."""

from parametric_aug.inputs.model import InputModel, fit_inputs

__all__ = ["InputModel", "fit_inputs"]
