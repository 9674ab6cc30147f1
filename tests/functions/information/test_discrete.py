import math
from collections import Counter

import numpy as np
import pytest

import graphsub as gs
from tests import reference
from tests.functions import hooks


def information(rows):
    def entropy(columns):
        counts = Counter(tuple(row[c] for c in columns) for row in rows).values()
        return -sum(count / len(rows) * math.log(count / len(rows)) for count in counts)

    everything = set(range(len(rows[0])))
    return lambda side: entropy(side) + entropy(everything - set(side)) - entropy(everything)


@pytest.mark.parametrize("seed", range(10))
def test_hooks_and_minimum_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    n = 2 + seed % 5
    causes = rng.integers(0, 3, (30, 2))[:, rng.integers(0, 2, n)]
    rows = (causes + (rng.random((30, n)) < 0.2)).tolist()
    f, value = gs.DiscreteMutualInformation(rows), information(rows)
    hooks.check_values_and_gains(rng, f, value, 1e-12)
    hooks.check_splits(rng, f, value, 1e-12)
    hooks.check_contraction(rng, f, value, 1e-12)
    least = min(map(value, reference.subsets(n)))
    assert gs.queyranne(f).value == pytest.approx(least, abs=1e-12)


def test_more_outcomes_than_an_integer_holds():
    rows = (np.random.default_rng(0).random((40, 300)) < 0.01).astype(int)
    rows[-1], rows[-2] = 1, np.arange(300) > 0
    f, value = gs.DiscreteMutualInformation(rows), information(rows.tolist())
    for side in [0], range(70), range(0, 300, 2):
        assert f(side) == pytest.approx(value(side))


def test_parity_is_seen_though_every_pair_is_independent():
    f = gs.DiscreteMutualInformation([[a, b, a ^ b] for a in (0, 1) for b in (0, 1)])
    assert f([0]) == pytest.approx(math.log(2))


def test_categories_are_kept_apart_by_type():
    f = gs.DiscreteMutualInformation([[1, "x"], ["1", "y"]], names=["a", "b"])
    assert (f([0]), f.names) == (pytest.approx(math.log(2)), ["a", "b"])


def test_an_identifier_column_is_pointed_out():
    with pytest.warns(gs.InputWarning, match="'height' differs in every sample"):
        gs.DiscreteMutualInformation([[0, 0.3], [0, 0.1], [1, 0.7]], names=["kind", "height"])


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([[0, 1], [0, None]], "row 1, column 1 .* missing"),
        (np.array([[0, 1], [np.nan, 1]]), "row 1, column 0 .* missing"),
        ([[0, 1], [0]], "table"),
        ([0, 1], "table"),
        ([], "table"),
        ([[{0}, 1]], "column 0"),
    ],
)
def test_bad_samples_are_refused(samples, message):
    with pytest.raises(gs.InputError, match=message):
        gs.DiscreteMutualInformation(samples)
