import numpy as np
import pytest

import graphsub as gs
from graphsub.generators.cooperative_families import FAMILIES, GRAPHS, cooperative_instance


@pytest.mark.parametrize("family", FAMILIES)
def test_instances_are_seeded_connected_and_monotone_submodular(family):
    rng = np.random.default_rng(0)
    for n, graph in zip([30, 9, 9], GRAPHS, strict=True):
        (f, source, target, _), (twin, *_) = (
            cooperative_instance(family, n, 5, graph) for _ in range(2)
        )
        assert f.graph.is_connected()
        assert f.n <= n
        assert source != target
        assert f.graph.get_edgelist() == twin.graph.get_edgelist()
        for a, b in rng.random((10, 2, f.m)) < 0.15:
            assert f.cost(a) == twin.cost(a) <= f.cost(a | b) + 1e-12
            assert f.cost(a | b) + f.cost(a & b) <= f.cost(a) + f.cost(b) + 1e-9


def test_the_regular_graph_is_regular():
    assert set(cooperative_instance("sqrt", 40, graph="regular").f.graph.degree()) == {6}


def test_unknown_names_are_refused():
    with pytest.raises(gs.InputError, match="family must be one of"):
        cooperative_instance("wall")
