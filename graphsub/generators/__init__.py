"""Seeded instance families, with their known optima."""
