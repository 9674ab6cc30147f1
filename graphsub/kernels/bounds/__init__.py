"""Kernels for lower bounds and exact solutions."""
