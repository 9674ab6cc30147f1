from itertools import permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

import graphsub as gs
from tests.bregman import cases
from tests.bregman.cases import A, B, C, every_set, total

N = 4
SETS = every_set(N)
INDEX = {x: i for i, x in enumerate(SETS)}
ONES = np.array([[j in x for j in range(N)] for x in SETS], float)
MEET, JOIN = (
    np.array([[INDEX[combine(x, y)] for y in SETS] for x in SETS])
    for combine in (frozenset.intersection, frozenset.union)
)
EPS = 1e-9


@pytest.fixture(params=cases.KINDS)
def instance(request):
    return request.param(np.random.default_rng(3), N)


def table(d):
    return np.array([[d(x, y) for y in SETS] for x in SETS])


def is_submodular(values):
    return (values[:, None] + values >= values[MEET] + values[JOIN] - EPS).all()


def is_modular(values):
    return is_submodular(values) and is_submodular(-values)


def test_pins_of_the_lower_forms():
    f = cases.running_example()
    assert [f(x) for x in every_set(3)] == [0, 3, 2, 2, 4, 4, 4, 5]
    assert gs.subgradient(f, [B], [B, A, C]).tolist() == [2, 2, 1]
    assert gs.subgradient(f, [B], [B, C, A]).tolist() == [1, 2, 2]
    assert gs.lower_bregman(f, [A], [B], [B, A, C]) == gs.ExtremeBregman(f, "least")([A], [B]) == 1
    assert gs.lower_bregman(f, [A], [B], [B, C, A]) == 2
    assert gs.ExtremeBregman(f, "greatest")([A], [B]) == 2
    assert gs.LowerBregman(f, [C, A, B])([A], [B]) == 2


def test_pins_of_the_upper_forms():
    f = cases.running_example()
    gradients = [gs.supergradient(f, [A], kind).tolist() for kind in (1, 2, 3)]
    assert gradients == [[3, 2, 2], [1, 1, 1], [1, 2, 2]]
    assert [gs.upper_bregman(f, [A], [B], kind) for kind in (1, 2, 3)] == [0, 1, 2]
    assert [gs.NemhauserDivergence(f, kind)([A], [B]) for kind in ("sharp", "natural")] == [0, 0]
    assert gs.upper_bregman(f, [A], [A], 3) == 0
    root = gs.ConcaveOverModular([4, 1])
    assert gs.upper_bregman(root, [0], [1], "concave") == 0.25
    assert gs.supergradient(root, [], "concave").tolist() == [2, 1]


def test_upper_forms_match_their_equations_and_orderings(instance):
    value, everything, nothing = cases.tabulated(instance), SETS[-1], SETS[0]

    def written(leaving, entering):
        def gains(elements, given):
            return sum(value[given | {j}] - value[given - {j}] for j in elements)

        return table(
            lambda x, y: (
                value[x] - value[y] - gains(x - y, leaving(x, y)) + gains(y - x, entering(x, y))
            )
        )

    d1, d2, d3 = (table(gs.UpperBregman(instance.f, kind)) for kind in (1, 2, 3))
    sharp, natural = (table(gs.NemhauserDivergence(instance.f, k)) for k in ("sharp", "natural"))
    assert sharp == pytest.approx(written(lambda x, y: x, lambda x, y: x & y), abs=EPS)
    assert natural == pytest.approx(written(lambda x, y: x | y, lambda x, y: x), abs=EPS)
    assert d1 == pytest.approx(written(lambda x, y: x, lambda x, y: nothing), abs=EPS)
    assert d2 == pytest.approx(written(lambda x, y: everything, lambda x, y: x), abs=EPS)
    assert d3 == pytest.approx(written(lambda x, y: everything, lambda x, y: nothing), abs=EPS)
    for chain in (d3, d1, sharp), (d3, d2, natural):
        assert np.diff(chain, axis=0).max() <= EPS
        assert np.min(chain) >= 0
        assert not np.diagonal(chain, axis1=1, axis2=2).any()


@pytest.mark.parametrize("seed", range(8))
def test_concave_slopes_are_supergradients(seed):
    rng = np.random.default_rng(seed)
    f = cases.concave(rng, N).f + cases.coverage(rng, N).f - rng.normal(size=N)
    assert table(gs.UpperBregman(f, "concave")).min() >= -EPS


def test_theorem_2_1_against_all_orders_and_an_lp(instance):
    values = np.array([instance.value(x) for x in SETS])
    values -= values[0]
    least, greatest = (table(gs.ExtremeBregman(instance.f, k)) for k in ("least", "greatest"))
    assert least.min() >= 0
    for j, y in enumerate(SETS):
        orders = [order for order in permutations(range(N)) if set(order[: len(y)]) == y]
        gains = np.array([gs.subgradient(instance.f, y, order) for order in orders])
        by_order = values - gains @ ONES.T
        assert by_order.min(axis=0) == pytest.approx(least[:, j], abs=EPS)
        assert by_order.max(axis=0) == pytest.approx(greatest[:, j], abs=EPS)
        assert gs.lower_bregman(instance.f, SETS[6], y, orders[-1]) == pytest.approx(
            by_order[-1, 6], abs=EPS
        )
    for i, j in np.random.default_rng(0).integers(0, len(SETS), (5, 2)):
        step, rise = ONES[i] - ONES[j], values[i] - values[j]
        subgradients = {"A_ub": ONES - ONES[j], "b_ub": values - values[j], "bounds": (None, None)}
        assert rise + linprog(-step, **subgradients).fun == pytest.approx(least[i, j], abs=1e-6)
        bases = linprog(step, ONES, values, ONES[[j, -1]], values[[j, -1]], (None, None))
        assert rise - bases.fun == pytest.approx(greatest[i, j], abs=1e-6)


@pytest.mark.parametrize("kind", ["lower", 1, 2, 3])
def test_the_identities_of_section_3(instance, kind):
    f, values = instance.f, np.array([instance.value(x) for x in SETS])
    shifted = f + gs.Modular([3, -1, 4, -2], 7)
    if kind == "lower":
        d, unchanged = table(gs.LowerBregman(f)), table(gs.LowerBregman(shifted))
        slopes, sign = np.array([gs.subgradient(f, y) for y in SETS]), 1
        conjugate = (ONES @ slopes.T - values[:, None]).max(axis=0)
        assert d == pytest.approx(values[:, None] + conjugate - ONES @ slopes.T, abs=EPS)
    else:  # transposed and negated, an upper form obeys the same identities
        d, unchanged = (table(gs.UpperBregman(g, kind)).T for g in (f, shifted))
        slopes, sign = -np.array([gs.supergradient(f, x, kind) for x in SETS]), -1
    assert d.min() >= 0
    assert unchanged == pytest.approx(d, abs=EPS)
    for y, z in product(range(len(SETS)), repeat=2):
        assert is_submodular(sign * d[:, y])
        assert is_modular(d[:, y] - d[:, z])
        three_points = d[:, y] + d[y, z] + (ONES - ONES[y]) @ (slopes[y] - slopes[z])
        assert np.abs(d[:, z] - three_points).max() < EPS


def test_the_greatest_lower_form_is_submodular_in_x(instance):
    assert all(map(is_submodular, table(gs.ExtremeBregman(instance.f, "greatest")).T))


W = [1, 2, 3]
MEASURES = {  # the divergence, its closed form in the weights of X, Y and X & Y, and a pin
    "hamming": (gs.hamming_divergence, lambda x, y, both: x + y - 2 * both, 4),
    "upper": (lambda w: gs.hamming_divergence(w, upper=True), lambda x, y, c: x + y - 2 * c, 4),
    "squared": (gs.squared_hamming_divergence, lambda x, y, both: (x + y - 2 * both) ** 2, 16),
    "recall": (gs.recall_divergence, lambda x, y, both: 1 - both / y, 0.6),
    "precision": (gs.precision_divergence, lambda x, y, both: 1 - both / x, 1 / 3),
    "alignment": (gs.alignment_error_divergence, lambda x, y, c: 1 - (y + c) / (2 * y), 0.3),
    "itakura": (gs.itakura_saito_divergence, lambda x, y, _: y / x - np.log(y / x) - 1, 0.155841),
    "kl": (gs.kl_divergence, lambda x, y, _: y * np.log(y / x) - y + x, 0.554128),
}


@pytest.mark.parametrize(("make", "closed", "pin"), MEASURES.values(), ids=MEASURES)
def test_table_1(make, closed, pin):
    assert make(W)([A, B], [B, C]) == pytest.approx(pin, abs=1e-6)
    w = np.random.default_rng(0).uniform(0.1, 3, N)
    d = make(w)
    for x, y in product(SETS[1:], repeat=2):
        assert d(x, y) == pytest.approx(closed(total(w, x), total(w, y), total(w, x & y)), abs=EPS)


def test_unit_weights_and_defined_empty_sets():
    assert gs.alignment_error_divergence(3)([A, B], [B, C]) == 0.25
    assert gs.recall_divergence(W)([], [A]) == gs.precision_divergence(W)([A], []) == 1
    assert gs.kl_divergence(W)([C], []) == pytest.approx(3)


def test_conditional_information():
    samples = np.random.default_rng(0).integers(0, 2, (30, N))
    d = gs.conditional_information_divergence(samples)

    def chance(columns):
        chosen = samples[:, sorted(columns)]
        return (chosen[:, None] == chosen).all(axis=2).mean(axis=1)

    for x, y in product(SETS, repeat=2):
        ratio = chance(x | y) * chance(x & y) / (chance(x) * chance(y))
        assert d(x, y) == pytest.approx(np.log(ratio).mean(), abs=EPS)


def test_generalized_bregman_gives_the_classical_divergences():
    x, y = np.random.default_rng(0).random((2, 5, 3))
    squared = gs.generalized_bregman(lambda v: (v * v).sum(-1), lambda v: 2 * v, x, y[0])
    assert squared == pytest.approx(((x - y[0]) ** 2).sum(axis=1))
    kl = gs.generalized_bregman(lambda v: (v * np.log(v)).sum(-1), lambda v: 1 + np.log(v), x, y)
    assert kl == pytest.approx((x * np.log(x / y) - x + y).sum(axis=1))
    assert gs.generalized_bregman(lambda v: abs(v).sum(), np.sign, [-1, 2], [3, 0]) == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: gs.lower_bregman(f, [A], [B], [A, B, C]), "must list Y first"),
        (lambda f: gs.lower_bregman(f, [A], [B], [B, A, A]), "each of the elements 0..2 once"),
        (lambda f: gs.upper_bregman(f, [A], [B], 4), "kind must be 1, 2 or 3"),
        (lambda f: gs.upper_bregman(-f, [A], [B]), "not submodular"),
        (lambda f: gs.upper_bregman(gs.Entropy([[0]]), [], [], "concave"), "no concave slopes"),
        (lambda f: gs.ExtremeBregman(f, "middle"), "least, greatest"),
        (lambda f: gs.LowerBregman(f, subgradient=lambda y: [1])([], []), "needs 3 weights"),
        (lambda f: -1 * gs.LowerBregman(f), "factor"),
        (lambda f: gs.recall_divergence(W)([A], []), "recall is undefined at the empty set"),
        (lambda f: gs.precision_divergence(W)([], [A]), "undefined at the empty set: X"),
        (lambda f: gs.alignment_error_divergence(3)([A], []), "empty set"),
        (lambda f: gs.itakura_saito_divergence(W)([A], []), "empty set"),
        (lambda f: gs.kl_divergence([0, 1])([0], [1]), "set of weight 0"),
        (lambda f: gs.generalized_bregman(np.sum, np.sign, [[1], [2]], [1]), "phi must return"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(gs.InputError, match=message):
        call(cases.running_example())
