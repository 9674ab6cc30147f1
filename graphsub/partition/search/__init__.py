"""The multilevel search."""
