# The public names. `__init__.py` reads this file, and imports each when it is first used.

from . import augmenters as augmenters
from . import images as images
from . import inputs as inputs
from . import learners as learners
from . import sources as sources
from . import symmetries as symmetries
from . import theory as theory
from . import traces as traces
from .augmenters import AUGMENTERS as AUGMENTERS
from .augmenters import augment as augment
from .augmenters.interface import Augmentation as Augmentation
from .augmenters.interface import NewExample as NewExample
from .augmenters.interface import Problem as Problem
from .augmenters.laws import Laws as Laws
from .candidates import augment_by_swaps as augment_by_swaps
from .classifier import PerSequenceClassifier as PerSequenceClassifier
from .classifier import PerTaskClassifier as PerTaskClassifier
from .classifier import train_classifier as train_classifier
from .examples import PAD as PAD
from .examples import Examples as Examples
from .examples import Vocabulary as Vocabulary
from .filling.frames import fill as fill
from .images.loss import program_loss as program_loss
from .images.model import ImageModel as ImageModel
from .images.search import infer_from_images as infer_from_images
from .learners import LEARNERS as LEARNERS
from .learners.training import Learner as Learner
from .learners.training import train as train
from .sampler import SwapSampler as SwapSampler
from .sampler import fit_swaps as fit_swaps
from .swaps import apply_swaps as apply_swaps
from .swaps import extract_pairs as extract_pairs
from .swaps import swap_set as swap_set
from .symmetries.found import Symmetries as Symmetries
from .symmetries.search import find_symmetries as find_symmetries
from .tasks import TASKS as TASKS
from .theory import LawRefutedError as LawRefutedError
from .theory import Theory as Theory
from .theory import infer as infer

__version__: str
