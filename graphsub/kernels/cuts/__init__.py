"""Kernels for minimum cuts: orderings, contraction and flows."""
