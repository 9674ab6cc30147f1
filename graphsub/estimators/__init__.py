"""scikit-learn estimators for rankings, sets and records."""
