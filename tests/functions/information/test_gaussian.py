import numpy as np
import pytest

import graphsub as gs
from tests import reference
from tests.benchmarks.oracles import gaussian_oracle, textbook_queyranne
from tests.functions import hooks

Gaussian = gs.GaussianMutualInformation


@pytest.mark.parametrize("seed", range(24))
def test_hooks_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    f, value = reference.gaussian(rng, 2 + seed % 6)
    hooks.check_values_and_gains(rng, f, value, 1e-11)
    hooks.check_splits(rng, f, value, 1e-11)
    hooks.check_contraction(rng, f, value, 1e-11)


@pytest.mark.parametrize("seed", range(5))
def test_orders_give_the_attachments_of_the_definition(seed):
    rng = np.random.default_rng(seed)
    f, value = reference.gaussian(rng, 14)
    block_of = rng.permutation(np.arange(14) % 5).astype(np.int32)
    order = f._contraction().merged(hooks.Merge(block_of, 5)).maximum_adjacency_order(np.inf, 2)
    blocks = [set(np.flatnonzero(block_of == block).tolist()) for block in order.blocks]
    assert order.blocks[0] == 2
    for i in range(1, 5):
        prefix = set().union(*blocks[:i])
        pulls = [(value(prefix) + value(x) - value(prefix | x)) / 2 for x in blocks[i:]]
        assert order.attachment[i] == pytest.approx(pulls[0]) == max(pulls)
        assert order.prefix[i - 1] == pytest.approx(value(prefix))


@pytest.mark.parametrize("ridge", [1, 1e-4, 1e-8])
def test_minimum_matches_the_textbook_even_when_nearly_singular(ridge):
    rng = np.random.default_rng(0)
    part = np.arange(16) % 2
    mixing = rng.normal(size=(16, 10)) * (part[:, None] == part[:10])
    covariance = mixing @ mixing.T + ridge * (np.eye(16) + 0.2)
    minimum = gs.queyranne(Gaussian(covariance))
    assert len(minimum.subset) == 8
    expected = textbook_queyranne(16, gaussian_oracle(covariance))
    assert minimum.value == pytest.approx(expected, abs=1e-6)


def test_two_variables_have_the_known_information_in_any_units():
    expected = pytest.approx(-np.log(1 - 0.6**2) / 2)
    assert Gaussian([[1, 0.6], [0.6, 1]])([0]) == expected
    assert Gaussian([[1e-40, 0.6], [0.6, 1e40]])([1]) == expected
    assert Gaussian([[4, 2], [2, 1]], shrinkage=0.4)([0]) == expected
    assert Gaussian([[4, 2], [2, 1]], shrinkage=1)([0]) == 0


def test_samples_give_their_covariance_and_stay_unchanged():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4))
    moved = table * [1e200, 1, 1e-200, 1] + [0, 1e6, 0, 0]
    kept = moved.copy()
    f = Gaussian.from_samples(moved, names="abcd")
    assert f([0, 2]) == pytest.approx(gaussian_oracle(np.cov(table.T))(hooks.mask_of(4, [0, 2])))
    assert f.names == list("abcd")
    assert np.array_equal(moved, kept)


@pytest.mark.parametrize(
    ("rows", "last", "message"),
    [
        (30, lambda t: t[:, 0] - 2 * t[:, 2], "'a', 'c', 'd' are linearly dependent"),
        (30, lambda t: 0.1, "'d' is constant"),
        (4, lambda t: t[:, 3], "4 samples .* of 4 variables"),
    ],
)
def test_singular_samples_are_explained_and_mended_by_shrinkage(rows, last, message):
    table = np.random.default_rng(0).normal(size=(rows, 4))
    table[:, 3] = last(table)
    with pytest.raises(gs.InputError, match=f"{message}.*shrinkage"):
        Gaussian.from_samples(table, names="abcd")
    f = Gaussian.from_samples(table, shrinkage=0.1)
    assert gs.queyranne(f).value == pytest.approx(min(map(f, reference.subsets(4))))


def test_the_advised_shrinkage_mends_inconsistent_correlations():
    pairwise = [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]
    with pytest.raises(gs.InputError, match=r"eigenvalue -0\.8;.*above 0\.444"):
        Gaussian(pairwise, shrinkage=0.2)
    assert Gaussian(pairwise, shrinkage=0.45)([0]) > 0


@pytest.mark.parametrize(
    ("covariance", "options", "message"),
    [
        (np.ones((5, 2)), {}, "square.*from_samples"),
        ([[1, 0.5], [0.2, 1]], {}, "symmetric"),
        ([[1, 0], [0, -1]], {}, "variance -1"),
        ([[0, 1], [1, 0]], {"shrinkage": 0.5}, "variance 0"),
        ([[1, np.nan], [0, 1]], {}, "row 0, column 1 is nan"),
        ([["a"]], {}, "real numbers"),
        ([[1, 0], [0]], {}, "one length"),
        ([1, 2], {}, "table"),
        (np.eye(2), {"shrinkage": 2}, "shrinkage"),
        (np.eye(2), {"names": "abc"}, "2 names"),
    ],
)
def test_bad_covariances_are_refused(covariance, options, message):
    with pytest.raises(gs.InputError, match=message):
        Gaussian(covariance, **options)
