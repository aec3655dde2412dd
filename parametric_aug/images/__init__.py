"""Finds the symbols in images and the program on them, from rows of images and their outputs alone.

`docs/images.md` is the manual. A *reading* of a row gives each of its images a symbol. In order:

- `rows`: the examples, as padded arrays.
- `reader`: the network that reads images, and its training.
- `weak`: likelihoods that train it with no program.
- `loss`: the loss that trains it through a program.
- `search`: `infer_from_images`, which returns the `ImageModel` of `model`.
"""
