"""Graphs and hypergraphs as arrays, and conversions to and from them."""
