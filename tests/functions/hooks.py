"""Hold a function's hooks to the definition of its values, by enumeration."""

import numpy as np
import pytest

from graphsub.contraction.state import Merge
from tests.reference import subsets


def mask_of(n, members):
    return np.isin(np.arange(n), list(members))


def close(expected, noise):
    return pytest.approx(expected, rel=1e-11, abs=noise)


def check_values_and_gains(rng, f, value, noise=0.0):
    """`noise` is the absolute error that the function's own values may have."""
    n = f.n
    for side in subsets(n, 0, n):
        assert f(side) == close(value(side), noise)
    assert f._empty_value() == close(value(()), noise)

    def check_gain(gain, after, before):
        after, before = value(after), value(before)
        assert gain == close(after - before, noise + 1e-12 * max(after, before))

    for length in n, rng.integers(n):
        order = rng.permutation(n)[:length]
        gains = f._chain_gains(order)
        assert gains.shape == (length,)
        assert gains.dtype == np.float64
        for i, gain in enumerate(gains):
            check_gain(gain, set(order[: i + 1].tolist()), set(order[:i].tolist()))
    for share in 0, 0.3, 0.7, 1:
        mask = rng.random(n) < share
        side = set(np.flatnonzero(mask).tolist())
        for element, gain in zip(range(n), f._flip_gains(mask), strict=True):
            check_gain(gain, side ^ {element}, side)
    labels = rng.integers(0, 3, n)
    expected = [value(set(np.flatnonzero(labels == c).tolist())) for c in range(4)]
    assert f._cluster_values(labels, 4).tolist() == close(expected, noise)


def split_value(value, members):
    """The cost of splitting `members`, by its definition."""

    def split(side):
        whole, part = set(members.tolist()), {int(members[i]) for i in side}
        return (value(part) + value(whole - part) - value(whole) - value(())) / 2

    return split


def check_splits(rng, f, value, noise=0.0):
    members = rng.permutation(f.n)[: rng.integers(1, f.n + 1)]
    split = f._split(members)
    check_values_and_gains(rng, split, split_value(value, members), noise)
    if split.n > 1:
        check_contraction(rng, split, split_value(value, members), noise)
    inner = rng.permutation(split.n)[: rng.integers(1, split.n + 1)]
    check_values_and_gains(rng, split._split(inner), split_value(value, members[inner]), noise)


def check_contraction(rng, f, value, noise=0.0):
    """Merge random blocks down to two, and check every operation on each state."""
    state, block_of = f._contraction(), np.arange(f.n)
    while state.count > 1:
        count = state.count
        cost = {
            side: value(set(np.flatnonzero(np.isin(block_of, list(side))).tolist())) - value(())
            for side in subsets(count)
        }
        check_state(rng, state, cost, noise)
        together = mask_of(count, rng.permutation(count)[: rng.integers(2, 4)])
        merge = Merge.of(together)
        labels = rng.permutation(merge.remaining).astype(np.int32)[merge.labels]
        state, block_of = state.merged(Merge(labels, merge.remaining)), labels[block_of]


def check_state(rng, state, cost, noise):
    count = state.count
    scores = [cost[frozenset([block])] for block in range(count)]
    assert state.scores.tolist() == close(scores, noise)
    sides = list(cost)
    side = sides[rng.integers(len(sides))]
    assert state.value(mask_of(count, side)) == close(cost[side], noise)

    def below(bound):
        return [side for side in sides if cost[side] < bound * (1 - 1e-11) - noise]

    def survives(side, merge):
        inside = mask_of(count, side)
        assert sorted(set(merge.labels.tolist())) == list(range(merge.remaining))
        return not set(merge.labels[inside].tolist()) & set(merge.labels[~inside].tolist())

    for bound in 0.0, *map(float, [min(scores), rng.choice(scores), cost[side]]), np.inf:
        merge = state.inseparable(bound, int(rng.integers(count)))
        assert all(survives(side, merge) for side in below(bound))

    u, v = state.flat_pair()
    assert u != v
    for side in sides:
        if len(side) > 1 and (u in side) != (v in side):
            assert min(scores[block] for block in side) <= cost[side] * (1 + 1e-11) + noise

    for free, loop in (True, None), (False, None), (False, int(rng.integers(count))):
        bound = min(score for block, score in enumerate(state.scores) if block != loop)
        most = count if free else rng.integers(1, count)
        merge = state.reducible(bound, loop, free=free)
        assert merge.remaining < count
        feasible = [side for side in below(bound) if loop not in side and len(side) <= most]
        kept = [cost[side] for side in feasible if survives(side, merge)]
        if merge.side is not None:
            met = frozenset(np.flatnonzero(merge.side).tolist())
            assert met in cost
            kept += [cost[met]] * free
        if feasible:
            assert min(kept) == close(min(cost[side] for side in feasible), noise)
