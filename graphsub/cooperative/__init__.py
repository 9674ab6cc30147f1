"""Minimum cooperative cuts, and image segmentation by them."""
