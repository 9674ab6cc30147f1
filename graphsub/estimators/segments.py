"""What sets each segment of a table apart from the rest."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.estimators.columns import Column
from graphsub.estimators.records import EncodedRecords
from graphsub.names import label_text

_LEAST_EFFECT = 0.2  # Cohen's "small"


class Difference(NamedTuple):
    """A column's mean, or a `category`'s share, `inside` a segment and `outside` it.

    `effect` is their difference in standard deviations of the whole column.
    """

    column: Hashable
    category: str | None
    inside: float
    outside: float
    effect: float

    def __str__(self) -> str:
        title = label_text(self.column)
        if self.category is not None:
            return f"{title} {self.category} ({self.inside:.0%} against {self.outside:.0%})"
        # Enough digits to show two of the difference.
        decimals = max(0, 1 - int(np.floor(np.log10(abs(self.inside - self.outside)))))
        means = f"{self.inside:,.{decimals}f} against {self.outside:,.{decimals}f}"
        return f"{title} {'high' if self.effect > 0 else 'low'} ({means})"


def describe_segments(
    records: EncodedRecords, labels: Ints, most: int = 3
) -> list[list[Difference]]:
    """Return, by segment, up to `most` columns in which it differs most from the other rows.

    Missing values play no part. Of a column's categories, the one most in excess stands for it.
    """
    k = int(labels.max()) + 1
    found: list[list[Difference]] = [[] for _ in range(k)]
    for column in records.features:
        categories, tables = zip(*_contrasts(column, labels, k), strict=True)
        table = np.array(tables)  # by category, by (inside, outside, effect), by segment
        for segment, best in enumerate(table[:, 2].argmax(axis=0).tolist()):
            difference = Difference(
                column.title, categories[best], *table[best, :, segment].tolist()
            )
            if abs(difference.effect) >= _LEAST_EFFECT:
                found[segment].append(difference)
    return [sorted(listed, key=lambda item: -abs(item.effect))[:most] for listed in found]


def _contrasts(column: Column, labels: Ints, k: int) -> Iterator[tuple[str | None, list[Floats]]]:
    present = ~np.isnan(column.values)
    values, labels = column.values[present], labels[present]
    sizes = np.bincount(labels, minlength=k)
    others = len(labels) - sizes
    for code, category in enumerate((column.categories or (None,))[: column.width]):
        measure = values if category is None else (values == code).astype(np.float64)
        sums = np.bincount(labels, measure, k)
        inside, outside = sums / np.maximum(sizes, 1), (sums.sum() - sums) / np.maximum(others, 1)
        compared = (sizes > 0) & (others > 0) & (np.ptp(measure) > 0)
        yield category, [inside, outside, compared * (inside - outside) / (measure.std() or 1)]
