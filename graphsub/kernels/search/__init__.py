"""Kernels of the multilevel search."""
