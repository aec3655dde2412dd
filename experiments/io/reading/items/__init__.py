"""Reads the items that the sorter orders: symbols, feature vectors and images."""
