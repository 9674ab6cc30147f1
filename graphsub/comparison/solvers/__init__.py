"""The solvers that a comparison can run: ours, baselines, callables and commands."""
