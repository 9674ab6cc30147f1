"""What the multilevel search asks of an objective."""

from typing import Protocol

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.level import Level


class Strategy(Protocol):
    """The steps that depend on the objective. Threads share one strategy, so it keeps no state.

    A run is `start`, then `finish`. A V-cycle or a recombination coarsens inside its parents,
    calls `refine` on every level from the coarsest down, then `finish`. The search keeps the
    finished partition of least `cost`.
    """

    @property
    def starts(self) -> int:
        """How many independent runs to make."""

    @property
    def cycles(self) -> int:
        """How many rounds of recombination follow them. In each, the best meets two others."""

    def start(self, level: Level, rng: np.random.Generator) -> Index:
        """Return good labels from nothing. They may break demands other than fixed vertices."""

    def refine(self, level: Level, labels: Index, rng: np.random.Generator) -> Index:
        """Return better labels on any level. It may overwrite `labels`."""

    def finish(self, level: Level, labels: Index, rng: np.random.Generator) -> Index | None:
        """Return labels on the finest level that meet every demand, or ``None``."""

    def cost(self, level: Level, labels: Index) -> float:
        """Return what the search minimizes, on the finest level."""
