from itertools import product

import numpy as np
import pytest

import graphsub as gs
from tests.bregman import cases


def test_pin_of_the_upper_form():
    d3 = gs.UpperBregman(cases.running_example(), 3)
    model = gs.SetKMeans(1, d3, 0).fit([[1, 0, 0], [1, 1, 0], [1, 0, 1]])
    assert model.cluster_centers_.tolist() == [[True, False, False]]
    assert model.inertia_ == 0


@pytest.mark.parametrize("upper", [False, True])
def test_hamming_centres_are_majority_votes_of_planted_groups(upper):
    rng = np.random.default_rng(0)
    centres, group = rng.random((3, 30)) < 0.5, np.arange(90) % 3
    rows = centres[group] ^ (rng.random((90, 30)) < 0.1)
    model = gs.SetKMeans(3, gs.hamming_divergence(30, upper=upper), 0).fit(rows)
    assert (model.cluster_centers_[model.labels_] == centres[group]).all()
    assert model.inertia_ == (rows ^ centres[group]).sum()


FORMS = {
    "lower": lambda f: (
        gs.LowerBregman(f, subgradient=lambda y: gs.subgradient(f, y) + y - 0.5),
        None,
    ),
    "by order": lambda f: (gs.LowerBregman(f), gs.SizeRange(f.n, 2, 3)),
    "upper": lambda f: (gs.UpperBregman(f, 3), None),
    "recall": lambda f: (gs.recall_divergence(f.n), gs.Cardinality(2)),
    "itakura-saito": lambda f: (gs.itakura_saito_divergence(np.arange(f.n) + 1), None),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n", [5, 9])
def test_inertia_assignment_and_centres(form, n):
    rng = np.random.default_rng(1)
    d, feasible = FORMS[form](cases.concave(rng, n).f)
    rows = (rng.random((10, n)) < 0.4) | np.eye(10, n, dtype=bool)
    rows[:, 0] |= ~rows.any(axis=1)
    model = gs.SetKMeans(2, d, 0, feasible=feasible, n_init=2).fit(rows)

    def from_centre(centre):
        return np.array([d(row, centre) if d._upper else d(centre, row) for row in rows])

    table = np.column_stack([from_centre(centre) for centre in model.cluster_centers_])
    assert model.transform(rows) == pytest.approx(table, abs=1e-9)
    assert model.inertia_ == pytest.approx(table.min(axis=1).sum())
    assert np.diff(model.history_).max() <= 1e-9
    sizes = {"by order": (2, 3), "recall": (0, 1, 2), "itakura-saito": range(1, n + 1)}.get(
        form, range(n + 1)
    )
    assert all(size in sizes for size in model.cluster_centers_.sum(axis=1))
    if n == 5:
        masks = [np.array(x) for x in product((False, True), repeat=n) if sum(x) in sizes]
        totals = [np.bincount(model.labels_, from_centre(mask), 2) for mask in masks]
        assert model.inertia_ == pytest.approx(np.min(totals, axis=0).sum())


@pytest.mark.parametrize(
    ("divergence", "rows", "message"),
    [
        (gs.LowerBregman(cases.running_example()), [[1, 0, 0]], "collapse"),
        (gs.squared_hamming_divergence(3), [[1, 0, 0]], "with a gradient"),
        (gs.precision_divergence(3), [[0, 0, 0]], "undefined at the empty set"),
        (gs.hamming_divergence(2), [[1, 0, 0]], "on 2 elements"),
        (None, [[0, 2, 1]], "row 0, column 1 is 2"),
    ],
)
def test_bad_input_is_named(divergence, rows, message):
    with pytest.raises(gs.InputError, match=message):
        gs.SetKMeans(1, divergence).fit(rows)
