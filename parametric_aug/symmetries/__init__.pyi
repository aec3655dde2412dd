# The public names. `__init__.py` reads this file, and imports each when it is first used.

from .checks import as_examples as as_examples
from .evidence import Evidence as Evidence
from .learner import Network as Network
from .learner import train_network as train_network
from .tasks import ARRAY_TASKS as ARRAY_TASKS
from .tasks import ArrayTask as ArrayTask
