"""Entropy and mutual information, for discrete and Gaussian variables."""
