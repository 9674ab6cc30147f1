"""What each kind of demand costs, against the best partition found without it."""

from dataclasses import replace

from graphsub.arrays import Ints
from graphsub.partition.problem import Options, Problem
from graphsub.partition.result import Incumbent
from graphsub.partition.solve import certify, check_request, find, sharing
from graphsub.results import Partition

# Up to this many vertices the search does as well without size bounds as the knapsack, whose
# kernels a size-bounded run then need not compile.
SEARCH_SUFFICES = 64


def solve_and_price(problem: Problem, options: Options) -> tuple[Partition, dict[str, Ints | None]]:
    """Like `solve`, but also return for each kind of demand the best labels found without it.

    Each of those runs starts from the best partition so far, so no price is negative, and a better
    partition that happens to meet every demand becomes the result. Under a time limit they get a
    third of the search's time. A demand for which none remains gets ``None``.

    Notes
    -----
    Both sides of a price come from heuristics, so it is an estimate and no bound.
    """
    check_request(problem, options)
    searching = sharing(options, 0.5 if options.certify else 1)
    best, method = find(problem, sharing(searching, 2 / 3 if problem.demands else 1))
    # The same method prices, so that its weakness is not charged to a demand. Lemma 1 may miss k.
    same = "knapsack" if method == "lemma1" else method
    free = replace(searching, method=same, start=None, certify=False)
    relax = problem.sizes is None or problem.function.n > SEARCH_SUFFICES
    found: dict[str, Incumbent] = {}
    for done, kind in enumerate(problem.demands):
        if free.deadline.passed:
            break
        assert best.labels is not None
        turn = sharing(free, 1 / (len(problem.demands) - done))
        found[kind] = find(best.problem.without(kind), turn, [best.labels], relax=relax)[0]
        if method in ("auto", "exact"):  # the paper's methods return their own partitions
            best.offer(found[kind].labels)
    certify(best, options)
    for without in found.values():
        without.offer(best.labels)
    labels = {kind: found[kind].labels if kind in found else None for kind in problem.demands}
    return best.partition(method, options.start), labels
