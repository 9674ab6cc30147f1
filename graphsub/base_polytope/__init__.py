"""Submodular minimization by the base polytope's point nearest to the origin."""
