"""The states of merged blocks behind a symmetric function's hooks."""
