"""No file, however it was changed, may give a bound above the enumerated optimum."""

import ast
import copy
import gzip
import io
import itertools
import shutil
import subprocess
import sys
import tracemalloc
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.partition.problem import resolve_problem
from graphsub.partition.proofs import checker
from graphsub.partition.proofs.statement import CompiledClaim, graph_of, request_of
from tests.partition.proofs.records import joined, parsed, proved

PATH = gs.CutFunction(nx.path_graph(6))
SPARSE = gs.CutFunction(nx.connected_watts_strogatz_graph(8, 4, 0.4, seed=3))
REQUESTS = {
    "sizes": {"k": 3, "max_size": 3},
    "connected": {"k": 3, "max_size": 13, "vertex_weights": np.arange(1, 9), "connected": True},
    "pairs": {"k": 3, "apart": [[0, 1, 5]], "together": [[1, 7]], "fixed": {3: 2}, "min_size": 2},
    "quotas": {"k": 2, "imbalance": 0, "groups": np.arange(8) % 2, "t": 0.75},
    "moves": {"k": 2, "imbalance": 0.2, "start": np.arange(8) % 2, "max_moves": 3},
}


def bound_of(f, data, kind=CompiledClaim):
    return checker.check(graph_of(f), io.BytesIO(data), kind)[0]


def optimum(f, request):
    problem, (ends, weights) = resolve_problem(f, **request), f._edges().edges()
    labels = np.array(list(itertools.product(range(request["k"]), repeat=f.n)))
    cuts = (labels[:, ends[:, 0]] != labels[:, ends[:, 1]]) @ weights
    return next(cuts[i] for i in np.argsort(cuts) if not problem.check(labels[i]))


def on_path(*records):
    request = request_of(resolve_problem(PATH, 2, max_size=4).model)
    header = {"graph": graph_of(PATH).digest(), "exponent": 30, "request": request}
    return joined(header, [*records, ("Z", [])])


def tree(steps, slots, multiplier=2**22, root=0):
    """Return a tree on `PATH`. A vertex has the amount 2^27, so its usual multiplier is 1/2."""
    return "T", [[0], [0], [root], [multiplier], [len(steps)], steps, slots]


WHOLE = tree([0, 1, 1, 1, 1], [0, 1, 1, 1, 1])


def test_a_path_gives_the_inequality_of_the_derivation():
    claim = checker.Claim(graph_of(PATH), parsed(on_path())[0]["request"], 30)
    load, demand = claim.trees(*map(np.array, [[0], [0], [2**22], [5], range(5), [0, 1, 1, 1, 1]]))
    assert ((load / 2**30).tolist(), demand / 2**30) == ([1, 1, 1, 1, 0.5], 1)
    assert bound_of(PATH, on_path(WHOLE, ("B", [[0]]))) == 1
    assert bound_of(PATH, on_path(WHOLE, ("S", [[0], [2**21], [1]]), ("B", [[1]]))) == 0


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([tree([0, 2], [0, 1])], "no tree"),
        ([tree([0, 1], [0, 0])], "no tree"),
        ([tree([0, 1, 0], [0, 1, 1])], "no tree"),
        ([tree([0], [1])], "no tree"),
        ([tree([0], [0], multiplier=-1)], "out of range"),
        ([tree([], [], root=6)], "out of range"),
        ([("S", [[0], [-1], [1]])], "out of range"),
        ([WHOLE, ("S", [[0], [2**39], [1]])], "too large"),
        ([("B", [[128]])], "register"),
        ([("C", [[2.0], []])], "left open"),
        ([("C", [[np.nan], []])], "goal"),
        ([("V", [[0, 0]])], "never begun"),
        ([("C", [[2.0], []]), ("V", [[0, 0]]), ("V", [[0, 0]])], "settled"),
        ([("Z", [])], "follows"),
        ([("X", [])], "unknown record"),
    ],
)
def test_a_forged_step_is_named(records, reason):
    for kind in checker.Claim, CompiledClaim:
        with pytest.raises(checker.Rejected, match=reason):
            bound_of(PATH, on_path(*records), kind)


def mutated(header, records, rng):
    header, records = dict(header), list(records)
    tag = rng.choice(sorted({tag for tag, _ in records} - {"Z"}))
    at = rng.choice([at for at, record in enumerate(records) if record[0] == tag])
    tag, arrays = copy.deepcopy(records[at])
    match rng.integers(7):
        case 0:
            del records[at]
        case 1:
            records.insert(rng.integers(len(records)), records[at])
        case 2:
            header["exponent"] += int(rng.choice([-45, -1, 1, 9]))
        case 3:  # claim more, with the same steps
            records = [(t, [x[0] + 1, x[1]] if t == "C" else x) for t, x in records]
        case _:
            array = arrays[rng.integers(len(arrays))]
            where = rng.random(len(array)) < rng.choice([0.1, 1])
            change = [array + 1, array - 1, -array, 2 * array, 0 * array, 0 * array + 2**31 - 1]
            array[where] = [*change, 0 * array + 2**62][rng.integers(7)][where]
            records[at] = tag, arrays
    return joined(header, records)


@pytest.mark.parametrize("name", REQUESTS)
def test_no_mutation_gives_a_bound_above_the_optimum(name):
    least, (best, data) = optimum(SPARSE, REQUESTS[name]), proved(SPARSE, **REQUESTS[name])
    assert (
        bound_of(SPARSE, data) == bound_of(SPARSE, data, checker.Claim) == least == best.total / 2
    )
    (header, records), rng, outcomes = parsed(data), np.random.default_rng(0), Counter()
    for _ in range(25):
        try:
            assert bound_of(SPARSE, mutated(header, records, rng)) <= least
            outcomes["holds"] += 1
        except checker.Rejected:
            outcomes["rejected"] += 1
    assert min(outcomes["holds"], outcomes["rejected"]) >= 2


@pytest.mark.parametrize("name", REQUESTS)
def test_no_steps_close_the_cases_of_a_goal_above_the_optimum(name):
    model, rng = resolve_problem(SPARSE, **REQUESTS[name]).model, np.random.default_rng(1)
    claim = CompiledClaim(graph_of(SPARSE), request_of(model), 20)
    choices, least = checker.Choices(claim), optimum(SPARSE, REQUESTS[name])
    cases = checker.Cases(choices, np.empty(0, int), checker.Fraction(least + 1))
    while not cases.decided.all():
        flows = rng.integers(-(2**19), 2**19, (len(cases.open) - 1) * len(cases.free_edges()))
        cases.flow(claim.sum([], []), rng.integers(2**12, size=len(choices.limit)), flows)
        assert not cases.done
        if len(open_choices := np.argwhere((cases.open & ~cases.decided)[:, cases.node])):
            cases.branch(*rng.choice(open_choices)[::-1])
            assert not cases.done
    assert model.admits(cases.open.argmax(axis=0)[cases.node[:8]])


def test_damage_another_graph_and_another_version_are_named():
    data, rng = proved(SPARSE, **REQUESTS["sizes"])[1], np.random.default_rng(0)
    for at in [0, 5, len(data) - 21, len(data) - 1, *rng.integers(len(data), size=10)]:
        with pytest.raises(checker.Rejected):
            bound_of(SPARSE, data[:at])
    for at in rng.integers(len(data), size=20):
        try:  # gzip does not guard its time stamps
            flipped = data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]
            assert bound_of(SPARSE, flipped) == bound_of(SPARSE, data)
        except checker.Rejected:
            pass
    with pytest.raises(checker.Rejected, match="another graph"):
        bound_of(PATH, data)
    header, records = parsed(data)
    with pytest.raises(checker.Rejected, match="format is '2', and this reads 1"):
        bound_of(SPARSE, joined(header, records, version=2))
    for key, value in itertools.product(header["request"], [-1, "x", [[0.5]], {}, [1e400]]):
        with pytest.raises(checker.Rejected):
            bound_of(
                SPARSE, joined(header | {"request": header["request"] | {key: value}}, records)
            )


def test_numbers_given_as_text_are_rejected():
    header, records = parsed(on_path(WHOLE, ("B", [[0]])))
    header["request"]["max_size"] = ["4"]
    with pytest.raises(checker.Rejected, match="a number is text"):
        bound_of(PATH, joined(header, records))


def test_the_request_is_described_without_rounding():
    request = parsed(on_path())[0]["request"] | {"max_size": [3.9999999999999]}
    assert "to 3.9999999999999" in checker.describe(request, [])


def test_a_huge_claim_takes_no_memory():
    text = gzip.decompress(on_path())[:-1]
    tracemalloc.start()
    with pytest.raises(checker.Rejected, match="longer than this graph allows"):
        bound_of(PATH, gzip.compress(text + b"Tq\xff\xff\xff\xff"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


def test_eigenvalues_are_in_the_proof_of_a_dense_graph(monkeypatch):
    monkeypatch.setattr(checker, "MOST_LABELS", 0)
    f = gs.CutFunction(nx.complete_multipartite_graph(4, 4, 4))
    header, _ = parsed(on_path())
    header["graph"], header["request"]["max_size"] = graph_of(f).digest(), [6]
    rng, found = np.random.default_rng(0), []
    for noise, balance in itertools.product([0, 0.1, 3], [0.0, 200.0, 1e18]):
        record = "E", [8 + noise * rng.normal(size=12), [balance, 1.0]]
        found.append(bound_of(f, joined(header, [record, ("Z", [])])))
    assert max(found) == optimum(f, {"k": 2, "max_size": 6}) == 24


def test_a_written_proof_holds_the_eigenvalue_bound(tmp_path):
    f, path = gs.CutFunction(nx.complete_multipartite_graph(24, 24, 24)), tmp_path / "dense.proof"
    result = gs.cluster(f, 2, imbalance=0, proof=path)
    assert "E" in [tag for tag, _ in parsed(path.read_bytes())[1]]
    assert result.cut_weight == gs.check_proof(f, path).cut_weight_bound == 6 * 12 * 12


@pytest.mark.parametrize("suffix", [".graph", ".hgr"])
def test_the_checker_runs_alone(suffix, tmp_path):
    source = Path(checker.__file__)
    imports = [
        x
        for x in ast.walk(ast.parse(source.read_text()))
        if isinstance(x, ast.Import | ast.ImportFrom)
    ]
    names = {getattr(x, "module", x.names[0].name) for x in imports}
    assert names - sys.stdlib_module_names == {"numpy"}
    graph = tmp_path / f"ring{suffix}"
    rows = [f"{1 + v % 2} {(v + 1) % 12 + 1} 3 {(v - 1) % 12 + 1} 3" for v in range(12)]
    nets = [f"3 {(v + 2) % 12 + 1} {v + 1} {(v + 1) % 12 + 1}" for v in range(0, 12, 2)]
    graph.write_text(
        "\n".join(["6 12 1", *nets] if suffix == ".hgr" else ["% a", "12 12 11", *rows])
    )
    labels = np.arange(12) // 4
    (tmp_path / "proof").write_bytes(proved(gs.read_function(graph), labels, k=3, imbalance=0)[1])
    command = [sys.executable, "-I", shutil.copy(source, tmp_path), graph, tmp_path / "proof"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "at least 9\nfor every partition into 3 clusters" in run.stdout
    assert ("weights of the graph" in run.stdout) == (suffix == ".graph")
    (tmp_path / "proof").write_text("a proof")
    assert checker.main([str(graph), str(tmp_path / "proof")]) == 1
