"""Bounds on the size of clusters, for each vertex weight."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.constraints.pairs import classes
from graphsub.errors import InputError, real_number
from graphsub.names import label_text
from graphsub.partition.demands.demand import Demand
from graphsub.partition.demands.setting import Setting, Ties
from graphsub.partition.demands.targets import as_typed, is_by_weight, resolve_targets
from graphsub.partition.demands.weights import by_weight, resolve_weights
from graphsub.partition.loads import Loads, added_up
from graphsub.partition.model import Model
from graphsub.partition.request import SIZE_BOUNDS, Request
from graphsub.rounding import adds_exactly, sum_error


@dataclass(frozen=True, eq=False)
class Column:
    """By one weight, the vertices of cluster c weigh from ``least[c]`` to ``most[c]`` in all.

    Where k is open, the arrays by cluster hold one entry, for every cluster.
    """

    name: Hashable  # an attribute, or a column number
    weights: Floats  # by vertex
    least: Floats  # at least 1 where vertices are counted
    most: Floats  # finite: without a cap, the total weight
    shares: Floats  # the targets
    by_tolerance: bool = False  # whether a tolerance, and no size, was given

    @classmethod
    def parse(
        cls, name: Hashable, weights: Floats, asked: Request, setting: Setting, *, counted: bool
    ) -> Self:
        k, total, whole = setting.k, Fraction(float(weights.sum())), adds_exactly(weights)
        least = _by_cluster(asked["min_size"], "min_size", k, 0.0, counted=counted)
        most = _by_cluster(asked["max_size"], "max_size", k, math.inf, counted=counted)
        shares = [Fraction(1, k or 1)]  # one entry stands for equal ones
        up, down = (math.ceil, math.floor) if whole else (Fraction, Fraction)
        for ratio in "imbalance", "tolerance":
            if asked[ratio] is None:
                continue
            shares = resolve_targets(asked["targets"], setting, ratio)
            room = as_typed(min(real_number(asked[ratio], ratio), 1e18))
            sizes = [share * total for share in shares]
            if ratio == "tolerance":
                least = np.maximum(least, [float(up((1 - room) * size)) for size in sizes])
            else:
                sizes = [Fraction(up(size)) for size in sizes]
            most = np.minimum(most, [float(down(min((1 + room) * x, total))) for x in sizes])
        least, most = np.maximum(least, float(counted)), np.minimum(most, weights.sum())
        by_tolerance = [x for x in SIZE_BOUNDS if asked[x] is not None] == ["tolerance"]
        return cls(name, weights, least, most, np.full(k or 1, shares, np.float64), by_tolerance)

    @cached_property
    def weighted(self) -> bool:
        """Whether a size is anything but the number of vertices."""
        return bool((self.weights != 1).any())

    @property
    def uniform(self) -> bool:
        """Whether all clusters have the same bounds."""
        return bool(np.ptp(self.least) == 0 and np.ptp(self.most) == 0)

    def violation(self, labels: Ints, k: int, setting: Setting) -> str | None:
        loads, slack = np.bincount(labels, self.weights, k), sum_error(self.weights)
        if not (outside := (loads < self.least - slack) | (loads > self.most + slack)).any():
            return None
        cluster = int(outside.argmax())
        least, most = (np.broadcast_to(bound, k)[cluster] for bound in (self.least, self.most))
        return (
            f"cluster {setting.called(cluster)} has size {loads[cluster]:.12g}, outside the "
            f"bounds {least:.12g} to {most:.12g}"
        )

    def describe(self) -> str:
        span = f"sizes from {self.least.min():.12g} to {self.most.max():.12g}"
        span = span if self.uniform else "the sizes given for each cluster"
        return span + f", where the vertices weigh {self.weights.sum():.12g}" * self.weighted

    def conflicts(self, model: Model, ties: Ties) -> Iterator[str]:
        weights, setting, slack = self.weights, ties.setting, sum_error(self.weights)
        yield from self._in_the_total(model.k, slack, setting)
        limits = model.loads.limits._replace(least=self.least, most=self.most)
        rooms = (loads := replace(model.loads, size=weights, limits=limits)).rooms() + slack
        if weights.max() > rooms.max():
            heaviest = setting.function.names[int(weights.argmax())]
            yield f"vertex {heaviest!r} weighs {weights.max():.12g}, but {room_in_words(loads)}"
        if not ties.sets:
            return
        needs = np.bincount(ties.blocks, weights)
        for cluster, members in classes(loads.fixed) if model.k else ():
            if (need := needs[ties.blocks[members[0]]]) > rooms[cluster]:
                yield (
                    f"the vertices fixed in cluster {setting.called(cluster)} need {need:.12g} "
                    f"places, but {room_in_words(loads, cluster)}"
                )
        if model.merged and needs.max() > rooms.max():
            yield (
                f"{setting.names(np.flatnonzero(ties.blocks == needs.argmax()))} must be together "
                f"and need {needs.max():.12g} places, but {room_in_words(loads)}"
            )

    def _in_the_total(self, k: int | None, slack: float, setting: Setting) -> Iterator[str]:
        total, least, most = float(self.weights.sum()), self.least, self.most
        whole = f"{'the vertices weigh' if self.weighted else 'n is'} {total:.12g}"
        if k is None:
            fewest = math.ceil((total - slack) / (most[0] + slack)) if most[0] else math.inf
            if fewest * (least[0] - slack) > total or not most[0]:
                span = f"{_listed(least)} to {_listed(most)}"
                yield f"no number of clusters of size {span} fits: {whole}"
            return
        for cluster in np.flatnonzero(least == most + 1):
            if most[cluster] < (target := self.shares[cluster] * total) < least[cluster]:
                yield (
                    f"no whole size is near enough to the target of {target:.12g} for cluster "
                    f"{setting.called(cluster)}, as {whole}; raise tolerance"
                )
        if self.by_tolerance and not least.sum() - k * slack <= total <= most.sum() + k * slack:
            yield (
                f"within the tolerance, k = {k} clusters hold {least.sum():.12g} to "
                f"{most.sum():.12g} in all, but {whole}; raise tolerance"
            )
        if least.sum() > total + k * slack:
            yield (
                f"k = {k} clusters of min_size {_listed(least)} need {least.sum():.12g}, but "
                f"{whole}; lower k or min_size"
            )
        if most.sum() < total - k * slack:
            enough = f" to at least {even_size(self.weights, k):.12g}" if self.uniform else ""
            yield (
                f"k = {k} clusters of size at most {_listed(most)} hold {most.sum():.12g}, but "
                f"{whole}; raise k, or max_size{enough}"
            )
        for cluster in np.flatnonzero(least > most + 2 * slack):
            yield (
                f"cluster {setting.called(cluster)} must have a size of at least "
                f"{least[cluster]:.12g}, and of at most {most[cluster]:.12g}"
            )


@dataclass(frozen=True, eq=False)
class Sizes(Demand):
    """Each weight has its own bounds.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
    >>> work_and_memory = [[3, 1], [3, 1], [1, 3], [1, 3]]
    >>> gs.cluster(path, 2, vertex_weights=work_and_memory, tolerance=0).cut_weight
    10.0
    """

    kind, title = "sizes", "The size bounds"

    columns: tuple[Column, ...]

    @classmethod
    def parse(cls, request: Request, setting: Setting) -> Self | None:
        f, given, targets = setting.function, request["vertex_weights"], request["targets"]
        asked = {name: request[name] for name in SIZE_BOUNDS}
        relative = asked["imbalance"] is not None or asked["tolerance"] is not None
        if targets is not None and not relative and request["spread"] is None:
            raise InputError(
                "targets says what imbalance, tolerance and spread are measured from; give one"
            )
        if all(value is None for value in asked.values()):
            if given is not None and given is not False:
                raise InputError(
                    "vertex weights count only toward size bounds; give imbalance, tolerance, "
                    "min_size or max_size"
                )
            return None
        given = list(f._instance_weights) or None if given is None else given
        weights, counted = resolve_weights(f, given), given is None or given is False
        values = {name: by_weight(value, name, list(weights)) for name, value in asked.items()}
        values["targets"] = [targets] * len(weights)
        if is_by_weight(targets):
            values["targets"] = by_weight(targets, "targets", list(weights))
        columns = (
            Column.parse(*item, {x: values[x][at] for x in values}, setting, counted=counted)
            for at, item in enumerate(weights.items())
        )
        return cls(setting, tuple(columns))

    def add_to(self, model: Model) -> Model:
        for column in self.columns:
            model = model.with_column(column.weights, column.least, column.most)
        return model

    def violation(self, labels: Ints, k: int) -> str | None:
        for column in self.columns:
            if message := column.violation(labels, k, self.setting):
                return self._about(column, message)
        return None

    def describe(self) -> str:
        return "; ".join(self._about(column, column.describe()) for column in self.columns)

    def conflicts(self, model: Model, ties: Ties) -> Iterator[str]:
        for column in self.columns:
            yield from (self._about(column, words) for words in column.conflicts(model, ties))

    def excess(self, labels: Ints) -> float:
        """Return the most that a cluster is outside its bounds, as a share of its target."""
        return max(
            float((np.maximum(loads - column.most, column.least - loads) / goals).max())
            for column, loads, goals in self._measured(labels)
        )

    def tolerance_of(self, labels: Ints) -> float:
        return max(
            float(abs(loads / goals - 1).max()) for _, loads, goals in self._measured(labels)
        )

    def widened(self, labels: Ints) -> Self:
        """Return the bounds, moved just far enough to admit `labels`."""
        columns = (
            replace(
                column, least=np.minimum(column.least, loads), most=np.maximum(column.most, loads)
            )
            for column, loads, _ in self._measured(labels)
        )
        return replace(self, columns=tuple(columns))

    def _measured(self, labels: Ints) -> Iterator[tuple[Column, Floats, Floats]]:
        """Yield each weight, with the clusters' loads and their targets."""
        for column in self.columns:
            loads = added_up(column.weights, labels, len(column.most))
            yield column, loads, column.shares * loads.sum()

    def _about(self, column: Column, words: str) -> str:
        return f"by weight {label_text(column.name)!r}, {words}" if self.columns[1:] else words


def room_in_words(loads: Loads, cluster: int | None = None) -> str:
    """Say what limits the size of `cluster`, or of the roomiest."""
    rooms, (least, most, _) = loads.rooms(), loads.limits
    cluster = int(rooms.argmax()) if cluster is None else cluster
    if (room := rooms[cluster]) < most[cluster]:
        return (
            f"the other {len(least) - 1} of min_size {_listed(np.delete(least, cluster))} leave a "
            f"cluster at most {room:.12g}; lower k or min_size"
        )
    return f"a cluster's size is capped at {room:.12g}; raise imbalance or max_size"


def _listed(bounds: Floats) -> str:
    shown = bounds[:1] if np.ptp(bounds) == 0 else bounds
    return ", ".join(f"{bound:.12g}" for bound in shown[:8]) + ", ..." * (len(shown) > 8)


def _by_cluster(bound: Any, name: str, k: int | None, unset: float, *, counted: bool) -> Floats:
    def checked(entry: Any) -> float:
        return unset if entry is None else _size(entry, name, counted)

    if isinstance(bound, str) or hasattr(bound, "keys") or not isinstance(bound, Iterable):
        return np.full(k or 1, checked(bound))
    listed = list(bound)
    if len(listed) != k:
        wanted = "k is not given" if k is None else f"k is {k}"
        raise InputError(f"{name} lists {len(listed)} sizes, one for each cluster, but {wanted}")
    return np.array([checked(entry) for entry in listed])


def even_size(weights: Floats, k: int) -> float:
    """Return the size that imbalance is measured from: total / k, rounded up for whole numbers."""
    total = float(weights.sum())
    return float(-(-int(total) // k)) if adds_exactly(weights) else total / k


def _size(value: float, name: str, counted: bool) -> float:
    size = real_number(value, name)
    if counted and size < math.inf and not size.is_integer():
        raise InputError(f"{name} counts vertices, so it must be a whole number, got {value!r}")
    return size
