"""Starts a helper process of the `vmap` backend, so that the helper unpickles our `experiments`."""

if __name__ == "__main__":
    from experiments.runner.preparing import start_helper

    start_helper()
