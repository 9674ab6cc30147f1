import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.partition.presets import DEFAULT, STRONG
from graphsub.partition.problem import resolve_problem
from graphsub.partition.search.coarsening import coarsen
from graphsub.partition.search.level import is_feasible
from graphsub.partition.search.refinement.flows import refine_by_flows
from graphsub.partition.search.refinement.fm import refine_by_fm
from graphsub.partition.search.refinement.refinement import Refinement
from graphsub.partition.search.refinement.repair import repair
from graphsub.partition.search.task import Task, whole_level
from graphsub.runtime import Deadline


def demanding(seed):
    f = gs.CutFunction(nx.powerlaw_cluster_graph(400, 3, 0.5, seed=seed))
    # Fixed vertices go last on the level. These are there already, so no vertex is renumbered.
    demands = {"apart": [[v, v + 1] for v in range(0, 60, 2)], "fixed": {397: 0, 398: 1, 399: 2}}
    problem = resolve_problem(f, 3, np.arange(400) % 9, 0.6, require="all", min_size=125, **demands)
    return problem, Task(problem.model, whole_level(problem.model)).level


@pytest.mark.parametrize("seed", range(3))
def test_repair_and_fm_keep_every_demand(seed):
    (problem, level), rng = demanding(seed), np.random.default_rng(seed)
    labels = repair(level, np.zeros(level.n, np.uint32), rng, Deadline())
    assert not problem.check(labels.astype(np.int64))
    before = problem.cost(labels.astype(np.int64))
    refine_by_fm(Refinement(level, labels, rng, Deadline()), DEFAULT)
    assert not problem.check(labels.astype(np.int64))
    assert 2 * level.cut(labels) == problem.cost(labels.astype(np.int64)) < before


@pytest.mark.parametrize("greedy", [False, True])
def test_coarsening_inside_a_partition_keeps_its_cut_and_its_counts(greedy):
    level, rng = demanding(0)[1], np.random.default_rng(0)
    labels = repair(level, rng.integers(3, size=level.n).astype(np.uint32), rng, Deadline())
    hierarchy = coarsen(level, rng, 20, [labels], greedy=greedy)
    top, coarse = hierarchy.levels[-1], hierarchy.coarsest_labels(labels)
    assert top.n < 60
    assert top.cut(coarse) == level.cut(labels)
    assert np.array_equal(top.state(coarse).held, level.state(labels).held)
    assert np.array_equal(coarse[top.fixed >= 0], top.fixed[top.fixed >= 0])


def test_free_coarsening_merges_nothing_that_must_be_apart():
    top = coarsen(demanding(0)[1], np.random.default_rng(0), 10).levels[-1]
    assert top.n < 60
    assert top.rows.weight[top.exclusive[top.rows.head]].max() == 1
    assert set(top.fixed.tolist()) == {-1, 0, 1, 2}


def test_flows_straighten_a_slanted_border():
    level = whole_level(resolve_problem(nx.grid_2d_graph(20, 60), 2, imbalance=0.1).model)
    rows, columns = np.divmod(np.arange(1200), 60)
    labels = (columns >= 27 + rows // 3).astype(np.uint32)
    assert level.cut(labels) == 26
    refine_by_flows(Refinement(level, labels, np.random.default_rng(0), Deadline()), STRONG)
    assert level.cut(labels) == 20
    assert is_feasible(level.state(labels))


def test_annealing_takes_its_scale_from_the_cut_edges_and_not_the_heavy_ones():
    pairs = [(v, (v + 1) % 100) for v in range(100)]
    f = gs.CutFunction.from_edges(100, pairs, [1000, 3] * 50)
    level = whole_level(resolve_problem(f, 2, imbalance=0).model)
    labels = (np.arange(100) // 2 % 2).astype(np.uint32)
    partition = Refinement(level, labels, np.random.default_rng(0), Deadline())
    assert (level.mean_weight, partition.typical_cut_edge()) == pytest.approx((501.5, 3))


@pytest.mark.parametrize("power", [-600, 600])
def test_coarsening_merges_the_same_vertices_at_any_scale_of_edge_weights(power):
    edges = np.array(nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20)).edges)
    weights, images = np.random.default_rng(0).uniform(1, 9, len(edges)), []
    for scaled in weights, np.ldexp(weights, power):
        f = gs.CutFunction.from_edges(400, edges, scaled)
        level = whole_level(resolve_problem(f, 2, imbalance=0.03).model)
        images.append(coarsen(level, np.random.default_rng(0), 20).images[0])
    assert np.array_equal(*images)
