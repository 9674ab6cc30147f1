"""Modularity against Leiden, and the normalized cut against spectral clustering, on one thread.

python -m tests.benchmarks.communities [networks] [large]
"""

import random
import sys
import warnings

import igraph as ig
import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score

import graphsub as gs
from tests.benchmarks.reporting import DATA, best_of, header, row

# Each network, with the attribute or the file that holds its true labels.
NETWORKS = {
    "dolphins.gml": "gt",
    "polBooks.paj": "position",
    "football.gml": "value",
    "sp_school_day_1.gml": "gt",
    "news_3cl1_0.1.gml": "gt",
    "polblogs.gml": "value",
    "email-Eu-core.txt": "email-Eu-core-department-labels.txt",
    "cora.gml": "gt",
    "lastfm_edges.csv": "lastfm_target.csv",
}


def labelled(file, source):
    """The largest component, as spectral clustering needs a connected graph, and its labels."""
    graph = gs.read_graph(DATA / file, largest_component=True)
    if source in graph.vertex_attributes():
        return graph, graph.vs[source]
    groups = gs.read_groups(DATA / source)
    return graph, [groups[name] for name in graph.vs["name"]]


def leiden(graph, runs):
    random.seed(0)
    weights = "weight" if graph.is_weighted() else None
    found = [graph.community_leiden("modularity", weights, n_iterations=-1) for _ in range(runs)]
    return max(found, key=lambda clustering: clustering.modularity)


def adjacency(graph):
    matrix = csr_array(graph.get_adjacency_sparse("weight"), dtype=float)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def normalized_cut(matrix, labels):
    sides = np.eye(labels.max() + 1)[labels]
    return ((matrix @ (1 - sides) * sides).sum(0) / (matrix.sum(1) @ sides)).sum()


def measured(file):
    graph, truth = labelled(file, NETWORKS[file])
    f, k, matrix = gs.CutFunction(graph), len(set(truth)), adjacency(graph)
    our_time, ours = best_of(lambda: gs.cluster(f, objective="modularity"))
    their_time, theirs = best_of(lambda: leiden(graph, 10))
    spectral = SpectralClustering(k, affinity="precomputed", random_state=0).fit_predict(matrix)
    modular, normalized = (gs.cluster(f, k, objective=o) for o in ("modularity", "normalized"))
    found = modular.labels, normalized.labels, theirs.membership, spectral
    return (
        graph.modularity(ours.labels, "weight"),
        theirs.modularity,
        our_time / their_time,
        normalized_cut(matrix, normalized.labels) / normalized_cut(matrix, spectral),
        *(adjusted_mutual_info_score(truth, labels) for labels in found),
    )


def networks():
    header(
        *("Network", "Modularity", "Best of 10 Leiden", "Time / theirs", "Normalized / spectral"),
        *("AMI: modularity", "normalized", "Leiden", "spectral"),
    )
    rows = []
    for file in NETWORKS:
        rows.append(cells := measured(file))
        row(file, *(f"{x:.5f}" for x in cells[:2]), *(f"{x:.3f}" for x in cells[2:]))
    ratios, agreement = np.array(rows)[:, 2:4], np.array(rows)[:, 4:]
    means = *np.exp(np.log(ratios).mean(0)), *agreement.mean(0)
    row("Mean, geometric for ratios", "", "", *(f"{mean:.3f}" for mean in means))


def large():
    random.seed(0)
    graphs = {
        "geometric": ig.Graph.GRG(125_000, 0.0064),
        "planted": ig.Graph.SBM((np.eye(100) * 0.014 + 6e-5).tolist(), [1000] * 100),
    }
    header("Graph", "Edges", "Modularity, fast", "Leiden", "Time / Leiden", "Normalized, k = 16")
    for name, graph in graphs.items():
        f = gs.CutFunction(graph)
        their_time, theirs = best_of(lambda graph=graph: leiden(graph, 1), 1)
        timed = [
            best_of(lambda f=f, k=k, o=o: gs.cluster(f, k, objective=o, effort="fast"), 2)
            for k, o in ((None, "modularity"), (16, "normalized"))
        ]
        scores = timed[0][1].score, theirs.modularity
        ratios = (f"{seconds / their_time:.3f}" for seconds, _ in timed)
        row(name, f"{f.m:,}", *(f"{score:.4f}" for score in scores), *ratios)


if __name__ == "__main__":
    gs.set_threads(1)
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or ["networks", "large"]:
        globals()[part]()
