"""Reads users' files into examples, inputs or items. It runs no search and writes nothing."""
