from dataclasses import replace

import numpy as np
import pytest

from graphsub.kernels.search.bounded_fm import Rules
from graphsub.partition.search.bounded_refinement import Refiner
from graphsub.partition.search.old_level import Level
from tests import reference


@pytest.mark.parametrize("kind", ["graph", "hypergraph"])
def test_a_pass_reports_its_true_gain_and_violation_and_never_worsens(kind):
    for seed in range(150):
        rng = np.random.default_rng(seed)
        n, k = int(rng.integers(6, 25)), int(rng.integers(2, 6))
        f, value = reference.KINDS[kind](rng, n)
        level = replace(Level.of(f, rng.integers(0, 4, n) + 0.0), members=rng.integers(0, 3, n))
        even = level.size.sum() // k
        rules = Rules(even // 2, even + 3, 0, int(level.members.sum() // 3), 1.0)

        def score(labels, level=level, rules=rules, k=k, value=value):
            loads = np.bincount(labels, level.size, k)
            violation = np.abs(loads - loads.clip(rules.least, rules.most)).sum()
            violation += k - len(set(labels))
            violation += max(0, rules.quota - level.members[labels == 0].sum())
            return violation, sum(value(np.flatnonzero(labels == c).tolist()) for c in range(k)) / 2

        refiner = Refiner(level, k)
        labels = refiner._blocks.label
        labels[:] = rng.integers(k, size=n)
        rounding = 1e-12 * (level.edges.weight.sum() + level.nets.weight.sum())
        for strict in True, False, False:
            before = score(labels)
            violation, gain = refiner._pass(rules, rng.permutation(n), strict)
            after = score(labels)
            assert violation == after[0] <= before[0]
            assert gain == pytest.approx(before[1] - after[1], abs=rounding)
            assert gain >= 0 or after[0] < before[0]
            assert level.cost(labels, k) == pytest.approx(after[1])
