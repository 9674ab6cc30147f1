"""Check an answer against its problem, trusting nothing but the labels."""

import math

import numpy as np

from graphsub.arrays import Ints
from graphsub.comparison.problem import Answer, Problem
from graphsub.comparison.running.tasks import TOLERANCE, Row, WrongAnswer, exceeds, failure
from graphsub.constraints.sizes import even_size
from graphsub.functions.cut import CutFunction
from graphsub.names import label_text


def check(problem: Problem, answer: Answer) -> Row:
    """Return the answer's recomputed figures, with the status ``ok`` or ``wrong``."""
    figures: Row = {"claimed": answer.cost, "lower_bound": answer.lower_bound}
    try:
        labels = _numbered(problem, answer.labels)
        figures |= _costs(problem, labels)
        if problem.question.problem == "cluster":
            figures |= _shape(problem, labels)
            _check_constraints(problem, labels, figures)
        _check_claims(answer, figures["cost"])
    except WrongAnswer as error:
        return figures | failure("wrong", error)
    return figures | {"status": "ok", "message": answer.note}


def _numbered(problem: Problem, labels: Ints) -> Ints:
    """Return the labels as 0..k-1, if they make the right number of clusters."""
    if labels.shape != (problem.f.n,):
        raise WrongAnswer(
            f"expected one label for each of {problem.f.n} vertices, got {labels.size}"
        )
    if labels.min() < 0:
        raise WrongAnswer(f"vertex {problem.f.names[int(labels.argmin())]!r} has a negative label")
    distinct, labels = np.unique(labels, return_inverse=True)
    if len(distinct) != problem.k:
        raise WrongAnswer(f"expected {problem.k} non-empty clusters, got {len(distinct)}")
    return labels.astype(np.int64)


def _costs(problem: Problem, labels: Ints) -> Row:
    f = problem.f
    if problem.question.problem == "cooperative":
        side = labels == 1
        if problem.terminals is not None:
            source, target = problem.terminals
            if labels[source] == labels[target]:
                raise WrongAnswer("the source and the target are on the same side")
            side = labels == labels[source]
        cost = f(side)
        return {"cost": cost, "cut_weight": cost}
    cut_weight = f._cut_weight(labels)
    if isinstance(f, CutFunction):
        cost = float(cut_weight or 0.0)
    elif problem.question.problem == "mincut":
        cost = f(labels == 1)
    else:
        cost = float(f._cluster_values(labels, problem.k).sum())
    return {"cost": cost, "cut_weight": cut_weight}


def _shape(problem: Problem, labels: Ints) -> Row:
    weights = np.ones(problem.f.n) if problem.sizes is None else problem.sizes.weights
    loads = np.bincount(labels, weights, problem.k)
    figures = {
        "smallest": float(loads.min()),
        "largest": float(loads.max()),
        "balance": float(loads.max()) / even_size(weights, problem.k),
    }
    if (quotas := problem.quotas) is not None:
        shares = quotas.counts(labels, problem.k).max(axis=1) / quotas.sizes
        witness = quotas.witness(labels, problem.k)
        group = quotas.eligible[shares[quotas.eligible].argmax()] if witness is None else witness[0]
        return figures | {
            "witness": label_text(quotas.labels[group]),
            "share": float(shares[group]),
        }
    return figures


def _check_constraints(problem: Problem, labels: Ints, figures: Row) -> None:
    sizes, quotas = problem.sizes, problem.quotas
    if sizes is not None and not sizes.holds(labels, problem.k):
        raise WrongAnswer(
            f"sizes run from {figures['smallest']:.12g} to {figures['largest']:.12g}, "
            f"outside the bounds {sizes.least:.12g} to {sizes.most:.12g}"
        )
    if quotas is not None and quotas.witness(labels, problem.k) is None:
        raise WrongAnswer(
            f"not actionable: the largest share of a group in one cluster is "
            f"{figures['share']:.4g}, below t = {quotas.t:g}"
        )


def _check_claims(answer: Answer, cost: float) -> None:
    if answer.cost is not None and not math.isclose(answer.cost, cost, rel_tol=TOLERANCE):
        raise WrongAnswer(f"claims a cost of {answer.cost:.12g}, but its answer costs {cost:.12g}")
    if answer.lower_bound is not None and exceeds(answer.lower_bound, cost):
        raise WrongAnswer(
            f"claims a lower bound of {answer.lower_bound:.12g}, but its answer costs {cost:.12g}"
        )
