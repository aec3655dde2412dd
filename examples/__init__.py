"""Worked examples. Without this file, the `examples` package that rax installs would hide them."""
