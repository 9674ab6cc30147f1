"""Run solvers in processes of their own, here or on Dask, and store the runs."""
