"""What orders the search for programs: an emphasis on each primitive, in bits.

The search meets terms as if their primitives were cheaper by that much. So the emphasis decides
which programs and rivals are found. What each of those costs is still what the prior says.

- `model.py` predicts the emphasis from the `features.py` of a task.
- `restarts.py` changes it for another attempt, after one that found nothing.
"""
