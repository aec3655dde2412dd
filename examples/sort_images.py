"""Sorts images with a saved model: python examples/sort_images.py MODEL_DIR IMAGES.npy"""

import sys

import numpy as np

from experiments.saved import load_model

model = load_model(sys.argv[1])
images = np.load(sys.argv[2])  # [length, height, width], 0 to 255
print(*model.argsort(images))
