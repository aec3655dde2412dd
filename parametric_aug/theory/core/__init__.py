"""Types, terms, DSLs, the prior, the noise model and the posterior. See docs/method.md."""
