"""What the multilevel search asks of an objective."""

from typing import Protocol

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.level import Level


class Strategy(Protocol):
    """The steps that depend on the objective. Threads share one strategy, so it keeps no state.

    A run is `start`, then `finish`. A child is `recombine`, then `finish`. The search keeps the
    finished partition of least `cost`.
    """

    @property
    def starts(self) -> int:
        """How many independent runs to make."""

    @property
    def cycles(self) -> int:
        """How many rounds of recombination follow them. Each makes two children."""

    def start(self, level: Level, rng: np.random.Generator) -> Index:
        """Return good labels from nothing. They may break demands other than fixed vertices."""

    def recombine(self, level: Level, parents: list[Index], rng: np.random.Generator) -> Index:
        """Improve on the first parent with the help of the others, if any. Change none."""

    def finish(self, level: Level, labels: Index, rng: np.random.Generator) -> Index | None:
        """Return labels on the finest level that meet every demand, or ``None``."""

    def cost(self, level: Level, labels: Index) -> float:
        """Return what the search minimizes, on the finest level."""
