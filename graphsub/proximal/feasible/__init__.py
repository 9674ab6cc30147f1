"""Families of feasible sets, each with its linear solver."""
