"""Kernels for modularity, the normalized cut and connected clusters."""
