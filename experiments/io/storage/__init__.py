"""Keeps our own files whole, versioned and reachable, on a disk or in a bucket."""
