import numpy as np
import pytest

import graphsub as gs
from graphsub.functions.oracle import as_mask
from tests import reference
from tests.benchmarks.oracles import cut_oracle, two_halves
from tests.functions import hooks


@pytest.mark.parametrize(
    "subset",
    [
        [2, 0],
        {0, 2},
        range(0, 3, 2),
        np.array([0, 2], np.uint8),
        [True, False, True],
        np.array([True, False, True]),
    ],
)
def test_subsets_are_indices_or_masks(subset):
    mask = as_mask(3, subset)
    assert mask.tolist() == [True, False, True]
    assert mask is not subset


@pytest.mark.parametrize(
    ("subset", "message"),
    [
        ([1, 0, 1], "twice.*make it boolean"),
        ([3], "index 3 is out of range"),
        ([-1], "index -1 is out of range"),
        ([True, False], "one entry for each of 3"),
        ([0.5], "list of indices"),
        (["a"], r"names\.index"),
        ([[0, 1]], "list of indices"),
        (1, "list of indices"),
    ],
)
def test_bad_subsets_are_refused(subset, message):
    with pytest.raises(gs.InputError, match=message):
        as_mask(3, subset)


def test_the_callable_gets_frozensets_of_plain_integers_and_is_counted():
    seen = []
    f = gs.OracleFunction(3, lambda s: seen.append(s) or 1)
    assert (f([]), f(np.array([2, 1])), f.calls) == (1.0, 1.0, 2)
    assert seen == [set(), {1, 2}]
    assert {type(s) for s in seen} | {type(x) for x in seen[1]} == {frozenset, int}


@pytest.mark.parametrize("returned", [None, np.nan, np.inf, "much", [1, 2]])
def test_values_must_be_finite_numbers(returned):
    with pytest.raises(gs.InputError, match=r"for \[1\].*finite number"):
        gs.OracleFunction(2, lambda s: returned)([1])


def test_the_callers_own_errors_pass_through():
    with pytest.raises(ZeroDivisionError):
        gs.OracleFunction(2, lambda s: 1 / len(s))([])


def test_symmetry_must_be_promised_and_is_probed():
    with pytest.raises(gs.InputError, match=r"symmetric=True.*check_function"):
        gs.queyranne(gs.OracleFunction(4, lambda s: 0))
    with pytest.raises(gs.InputError, match="its complement has"):
        gs.queyranne(gs.OracleFunction(4, len, symmetric=True))


@pytest.mark.parametrize("seed", range(24))
def test_default_hooks_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    f, value = reference.oracle(rng, 2 + seed % 6)
    hooks.check_values_and_gains(rng, f, value)
    hooks.check_splits(rng, f, value)
    hooks.check_contraction(rng, f, value)


def test_a_planted_cut_takes_a_thirtieth_of_the_textbooks_calls():
    weights = two_halves(200, seed=0)
    f = cut_oracle(weights)
    minimum = gs.queyranne(f)
    assert len(minimum.subset) == 100
    assert minimum.value == pytest.approx(gs.queyranne(weights).value)
    assert 30 * f.calls <= 200**3 / 6


def test_orders_reuse_the_values_of_the_order_before():
    step = np.roll(np.eye(40), 1, axis=0)
    f = cut_oracle(step + step.T)
    assert gs.queyranne(f).value == 2
    assert 4 * f.calls <= 40**3 / 6


def test_states_merged_from_one_parent_do_not_share_values():
    rng = np.random.default_rng(0)
    weights = np.triu(rng.random((6, 6)), 1)
    f = cut_oracle(weights + weights.T)
    parent = f._contraction()
    parent.maximum_adjacency_order(np.inf, 0)
    for pair in [1, 2], [1, 3], [1, 4]:
        merge = hooks.Merge.of(hooks.mask_of(6, pair))
        found, fresh = (
            state.merged(merge).maximum_adjacency_order(np.inf, 1)
            for state in (parent, f._contraction())
        )
        assert np.array_equal(found, fresh)
