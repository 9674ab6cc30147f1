"""Branch and bound for the cut of a graph, under any demands, on top of the trees.

A round rules out all partitions below some goal, and the goals rise to the best known cut. So a
search that is stopped keeps the last goal that it reached. A round that meets a partition below
its goal ends there, and the goal comes down.
"""

import copy
import itertools
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.kernels.bounds.flows import Point
from graphsub.kernels.bounds.trees import Singles
from graphsub.partition.bounds.tree_packing import takes_cases
from graphsub.partition.cost import Shape
from graphsub.partition.exact.decomposition import edge_sets
from graphsub.partition.exact.relaxation import Relaxer, Solution
from graphsub.partition.incumbent import Incumbent
from graphsub.partition.model import Feature
from graphsub.partition.presets import FAST, STRONG, Options
from graphsub.partition.proofs.checker import Cases, Choices, Cover, round_down
from graphsub.partition.proofs.ledger import Journal, Ledger
from graphsub.partition.prover import RESTRICTIONS, Budget, Prover, TooLarge
from graphsub.partition.search.multilevel import search
from graphsub.rounding import ROUNDING, adds_exactly
from graphsub.runtime import Deadline, parallel_map

# The edges are dealt out to sets if each gets at least so many, and the sets are not too many.
FEWEST_EDGES_A_SET, MOST_SETS = 40, 800
TASK_DEPTH = 5  # otherwise the cases below so many branches become tasks for the threads
THREADED_EDGES = 1000  # on smaller graphs the time goes to Python, which has one thread
SAMPLE, SAMPLE_STEP = 6, Fraction(1, 25)
SEARCH_SHARE = 0.015  # of the time that is left, for a better partition once a sample fails
GROWTH = 4  # a round is to take about this many times the work of the one before
NARROWING_GAP = 6  # in mean weights; flows that end further from the goal rule out next to nothing
PRIOR = 2.0  # a vertex's own gains from branching count as much as the usual after so many
SMALL = 40  # on so few vertices, another round costs less than a search
NO_EDGES = np.empty(0, np.int64)


def branch_and_bound(best: Incumbent, budget: Budget) -> None:
    """Raise the bound to the optimum, and improve the partition to it.

    Notes
    -----
    Guarantee: exact, unless the time or the work, in edges of steps, runs out, or a partition
    breaks a limit on weights by less than a billionth. The checker confirms each case. Cost:
    exponential.

    Examples
    --------
    >>> import igraph
    >>> from graphsub.partition.problem import resolve_problem
    >>> from graphsub.runtime import Deadline
    >>> grid = igraph.Graph.Lattice([4, 6], circular=False)
    >>> best = Incumbent(resolve_problem(grid, 3, imbalance=0, apart=[[0, 1]]).model)
    >>> branch_and_bound(best, Budget(math.inf, Deadline()))
    >>> best.total / 2, best.proved
    (10.0, True)
    """
    if not Ledger.of(best).claim.takes_cases():
        raise TooLarge("the demands list too many vertices for branch and bound")
    if "cases" not in best.certificates:
        best.certificates["cases"] = _Search(best)
    best.certificates["cases"].run(budget)


PROVER = Prover(
    "branch and bound",
    branch_and_bound,
    {Shape.LINEAR, Feature.GRAPH, *RESTRICTIONS},
    takes_cases,
    needs_partition=False,
)


class _Branch(NamedTuple):
    point: Point  # where the steps ended before it
    level: int  # the number of branches on the way, with this one
    item: int
    bound: float
    moved: Floats  # by side


@dataclass(eq=False)
class _Task:
    """All cases with some edges `uncut`, or the subtree of `cases` above a `floor` of its stack."""

    journal: Journal
    gains: Floats  # the sum and the number of the gains that branches gave, by side and item
    uncut: Ints
    due: float  # the share of its round's work and time by which it must be finished
    cases: Cases | None = None
    point: Point | None = None
    floor: int | None = None
    work: float = 0.0
    finished: bool = False
    found: Ints | None = None  # labels that cut less than the goal


class _Search:
    def __init__(self, best: Incumbent) -> None:
        self._best, self._ledger = best, Ledger.of(best)
        self._claim, self._choices = self._ledger.claim, Choices(self._ledger.claim)
        packing = best.certificates.get("trees")
        self._trees = [x for x in packing.inequalities() if x.inequality.demand] if packing else []
        self._relaxer = Relaxer(self._choices, [x.inequality for x in self._trees])
        self._weights, self._ends = self._claim.graph.weights, self._claim.graph.pins.reshape(-1, 2)
        self._everything = Fraction(2 * float(self._weights.sum()) + 1)
        self._ceiling = self._everything  # no higher goal can be reached
        self._gains = np.zeros((2, 2, self._choices.allowed.shape[1]))

    def run(self, budget: Budget) -> None:
        best, ledger, unit, (work, deadline, _) = self._best, self._ledger, self._claim.unit, budget
        best.raise_bound(0.0)
        aim, spent = self._sample(budget)
        step, last_work, work = Fraction(0), math.inf, work - spent
        while not (best.proved or deadline.passed) and work > 0:
            reached, top = self._reached(), self._top()
            if (gap := top - reached) <= 0:
                return
            light = Fraction(float(self._weights.mean())) if len(self._weights) else unit
            step = step or max(min(gap / 4, max(reached / 20, light)), unit)
            goal = min(aim, top) if aim > reached else self._above(reached, step)
            # Leave something to the trees, unless this round is to be the last.
            share = 1.0 if goal in (aim, top) else 0.6
            allowed = Budget(share * work, deadline.part(share))
            tasks = self._round(self._tasks(goal, deadline), goal, allowed)
            work -= (spent := sum(task.work for task in tasks))
            if tasks[-1].found is not None:
                work -= self._descend(tasks[-1], Budget(work / 4, deadline))
            elif tasks[-1].finished:
                growth = math.log(max(spent / last_work, 1.1)) / math.log(GROWTH)
                step, last_work = max(unit, step * Fraction(min(2, 1 / growth))), spent + 1
            elif aim > reached:
                aim = Fraction(0)
            else:
                return
            if ledger.bound >= self._everything:
                best.close()

    def _sample(self, budget: Budget) -> tuple[Fraction, float]:
        """Return the highest goal that a few sets reach on their part of `budget`, and the work.

        A round over all sets is long even for a low goal, so the goal rises on a sample first.
        """
        goal, spent = self._reached(), 0.0
        while goal < self._top() and self._set_count(self._top()):
            tried = self._above(goal, max(self._top() * SAMPLE_STEP, self._claim.unit))
            tasks = self._tasks(tried, budget.deadline)
            for task in tasks:
                task.due = min(1, SAMPLE / len(tasks))
            tasks = self._round(tasks[:SAMPLE], tried, budget)
            spent += sum(task.work for task in tasks)
            if tasks[-1].found is not None:
                spent += self._descend(tasks[-1], budget._replace(work=budget.work / 4))
            elif tasks[-1].finished:
                goal = tried
            elif not self._finds_better(budget.deadline.part(SEARCH_SHARE)):
                break
        return goal, spent

    def _finds_better(self, deadline: Deadline) -> bool:
        """Search hard. A goal is often out of reach only because the best cut is not optimal."""
        best, top = self._best, self._top()
        starts = [] if best.labels is None else [best.labels]
        best.offer(search(best.model, Options(effort=STRONG, deadline=deadline), starts).labels)
        return self._top() < top

    def _reached(self) -> Fraction:
        return self._ledger.bound if self._ledger.kept else Fraction(self._best.bound / 2)

    def _above(self, goal: Fraction, step: Fraction) -> Fraction:
        """Return the goal a `step` higher, or the last one if that is near."""
        if self._top() <= goal + 2 * step:
            return self._top()
        return Fraction(round_down(self._claim.rounded(goal + step)))

    def _descend(self, task: _Task, budget: Budget) -> float:
        """Take what `task` found, and any better one with its edges uncut. Return the work."""
        spent = 0.0
        while task.found is not None:
            if self._best.offer(task.found) and self._best.model.n > SMALL:
                # It is only a rounded relaxation, so a few moves often gain much.
                quickly = Options(effort=FAST, deadline=budget.deadline)
                self._best.offer(
                    search(self._best.model, quickly, [task.found], fill_time=False).labels
                )
            self._ceiling = min(self._ceiling, self._goal_for(self._cut(task.found)))
            if not len(task.uncut):
                break
            rest = budget._replace(work=budget.work - spent)
            (task,) = self._round([self._task(task.uncut)], self._top(), rest)
            spent += task.work
        return spent

    def _top(self) -> Fraction:
        if self._best.labels is None:
            return self._ceiling
        return min(self._ceiling, self._goal_for(self._best.total / 2))

    def _goal_for(self, cut: float) -> Fraction:
        """Return a goal that proves `cut` optimal, and that its exact value does not fall below."""
        return Fraction(cut if adds_exactly(self._weights) else cut * (1 - ROUNDING / 2))

    def _cut(self, labels: Ints) -> float:
        return math.fsum(self._weights[labels[self._ends[:, 0]] != labels[self._ends[:, 1]]])

    def _set_count(self, goal: Fraction) -> int:
        """Return the number of sets that decomposition needs, or 0 if it does not pay."""
        count = math.ceil(goal / self._claim.unit)
        pays = count <= MOST_SETS and self._weights.sum() >= FEWEST_EDGES_A_SET * goal
        return count if pays and self._best.labels is not None else 0

    def _tasks(self, goal: Fraction, deadline: Deadline) -> list[_Task]:
        """Return a task for each set of edges, or else the top of one tree and its subtrees."""
        if count := self._set_count(goal):
            assert self._best.labels is not None
            uses = np.minimum(np.rint(self._weights / float(self._claim.unit)), count).astype(int)
            sets = edge_sets(self._claim.graph, uses, count, self._best.labels)
            # The sets are about equally hard, so the round gives up once they fall far behind.
            return [self._task(x, min(1, 0.08 + 1.5 * i / count)) for i, x in enumerate(sets)]
        tasks: list[_Task] = []
        top = self._task()
        if any(deadline.passed for _ in self._explore(top, goal, tasks)):
            return [self._task()]  # which fails at once
        top.finished = top.found is None
        return [top] if top.found is not None else [*tasks, top]

    def _task(self, uncut: Ints = NO_EDGES, due: float = 1.0) -> _Task:
        return _Task(Journal(self._ledger.kept), self._gains.copy(), uncut, due)

    def _round(self, tasks: list[_Task], goal: Fraction, budget: Budget) -> list[_Task]:
        """Return the tasks up to the first that failed, and take the bound if none did.

        A task stops only for reasons that lie in it and in earlier ones. So the outcome does not
        depend on how many run at once.
        """
        seconds, failed = budget.deadline.remaining, [len(tasks)]

        def carry_out(index: int) -> None:
            task, cases = tasks[index], self._explore(tasks[index], goal)
            while not task.finished and task.found is None and index < min(failed):
                spent = sum(earlier.work for earlier in tasks[: index + 1])
                late = seconds < math.inf and budget.deadline.remaining < (1 - task.due) * seconds
                if late or budget.deadline.passed or spent > task.due * budget.work:
                    break
                task.finished = next(cases, True) and task.found is None
                if threading.current_thread() is caller:
                    self._best.report()
            if not task.finished:
                failed.append(index)

        caller, threaded = threading.current_thread(), len(self._weights) > THREADED_EDGES
        parallel_map(carry_out, range(len(tasks)), threaded=threaded, on_result=self._best.report)
        journal, cover, bound = Journal(self._ledger.kept), Cover(self._claim), goal
        for index, spent in enumerate(itertools.accumulate(task.work for task in tasks)):
            if spent > (task := tasks[index]).due * budget.work:
                task.finished, task.found, task.work = False, None, 0.0
            if not task.finished:
                return tasks[: index + 1]
            journal.extend(task.journal)
            if task.floor is None and task.cases is not None:
                bound = cover.add(task.cases)
        self._gains = (self._gains + sum(task.gains - self._gains for task in tasks)) / 2
        self._ledger.conclude_by_cases(journal, bound)
        return tasks

    def _explore(
        self, task: _Task, goal: Fraction, subtrees: list[_Task] | None = None
    ) -> Iterator[bool]:
        """Go through the cases, with a pause after each. Leave the deep ones to `subtrees`."""
        if task.cases is None:
            task.journal.write(b"C", float(goal), task.uncut)
            task.cases = Cases(self._choices, task.uncut, goal)
        cases, first_item = task.cases, np.unique(task.cases.node, return_index=True)[1]
        last = _Branch(task.point or self._relaxer.first_point(cases), 0, 0, 0.0, np.zeros(2))
        branches: dict[int, _Branch] = {}  # by their place in the stack
        side, mass = 0, self._mass(cases)
        while not cases.done and (depth := len(cases.stack)) >= (task.floor or 0):
            if cases.decided.all():
                task.found = self._labels(cases, cases.open)
                return
            if subtrees is not None and last.level >= TASK_DEPTH:
                subtrees += self._split_off(task, cases, last.point)
            else:
                solution, point = self._relaxer.solve(cases, last.point)
                task.work += solution.work
                if last.level:
                    gain = max(min(solution.bound, solution.goal + 1) - last.bound, 0)
                    task.gains[:, side, last.item] += gain / last.moved[side], 1
                if self._is_below(labels := self._labels(cases, solution.share), goal):
                    task.found = labels
                    return
                self._bound(task, cases, solution)
                if not cases.done and len(cases.stack) == depth and not cases.decided.all():
                    gains = task.gains[:, :, first_item]
                    node, label, moved = _promising(cases, solution.share, mass, gains)
                    last = _Branch(point, last.level + 1, first_item[node], solution.bound, moved)
                    branches[depth], side, depth = last, 0, depth + 1
                    task.journal.write(b"V", [last.item, label])
                    cases.branch(last.item, label)
            if len(cases.stack) < depth and len(cases.stack) in branches:
                last, side = branches[len(cases.stack)], 1
            yield False

    def _split_off(self, task: _Task, cases: Cases, point: Point) -> list[_Task]:
        """Return what `task` has done so far, and its present case, which it then leaves."""
        done, subtree = self._task(), self._task()
        done.journal, task.journal = task.journal, done.journal
        done.finished, done.work, task.work = True, task.work, 0.0
        subtree.cases, subtree.point, subtree.floor = copy.copy(cases), point, len(cases.stack)
        subtree.cases.until, subtree.cases.stack = cases.until.copy(), list(cases.stack)
        cases.close()
        return [done, subtree]

    def _labels(self, cases: Cases, share: np.ndarray) -> Ints:
        return np.asarray(share.argmax(axis=0)[cases.node[: self._claim.graph.n]])

    def _is_below(self, labels: Ints, goal: Fraction) -> bool:
        cut = self._weights @ (labels[self._ends[:, 0]] != labels[self._ends[:, 1]])
        return bool(
            cut < float(goal) and self._cut(labels) < goal and self._best.model.admits(labels)
        )

    def _bound(self, task: _Task, cases: Cases, solution: Solution) -> None:
        """Have the checker close the present case or narrow it, and record that if it does."""
        if solution.goal - solution.bound > NARROWING_GAP:
            return
        _, _, _, _, multipliers, prices, shift, flows = solution
        trees = self._claim.sum([x.inequality for x in self._trees], multipliers)
        before = len(cases.stack), np.count_nonzero(cases.open)
        cases.flow(trees, prices, flows << shift)
        if cases.done or before != (len(cases.stack), np.count_nonzero(cases.open)):
            registers = [x.register for x in self._trees]
            task.journal.write(b"F", registers, multipliers, prices, shift, flows)

    def _mass(self, cases: Cases) -> Floats:
        """Return, by node, about how much it matters: its edges and its size, over the means."""
        nodes, model = len(cases.decided), self._best.model
        weights = np.minimum(self._claim.weights, 2**40) * (cases.u != cases.v)
        degree = np.bincount(cases.u, weights, nodes) + np.bincount(cases.v, weights, nodes)
        size = np.bincount(cases.node[: model.n], model.loads.size, nodes)
        mass = degree / (degree.mean() or 1) + size / size.mean() + 1e-3
        mass[cases.node[model.n :]] += mass.max()  # where a quota is met decides much
        return np.asarray(mass)


def _promising(
    cases: Cases, share: Singles, mass: Floats, gains: Floats
) -> tuple[int, int, Floats]:
    """Return the node and the label whose two cases promise most, and how much each one moves."""
    label = np.where(cases.open, share, -1).argmax(axis=0)
    held = share[label, np.arange(len(label))].clip(0.02, 0.98)
    moved, (gained, tried) = np.array([1 - held, held]) * mass, gains
    usual = (gained.sum(axis=1, keepdims=True) + 1e-3) / (tried.sum(axis=1, keepdims=True) + 1e-3)
    hoped = moved * (gained + PRIOR * usual) / (tried + PRIOR)
    node = int(np.where(cases.decided, -1, hoped.prod(axis=0)).argmax())
    return node, int(label[node]), moved[:, node]
