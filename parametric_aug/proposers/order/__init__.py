"""What orders the search for programs: an emphasis on each primitive, in bits.

The search meets terms as if their primitives were cheaper by that much. A program's cost, and so
its weight in the posterior, stays what the prior says.

- `model.py` predicts the emphasis from the `features.py` of a task.
- `restarts.py` changes it for another attempt, after one that found nothing.
"""
