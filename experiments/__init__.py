"""Entry points, and all that touches files, flags, logs and plots."""
