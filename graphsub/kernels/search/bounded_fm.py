"""One Fiduccia-Mattheyses pass under size bounds and a group's quota.

A move may break a bound or the quota, and the next moves then mend it. The pass ends in the best
state that it saw: least violation first, then least cost. So it repairs as well as it improves.

A cut edge costs its weight, and a net (a hyperedge) costs half its weight for each block that it
meets, if it meets several. Both are half of the sum of f over the blocks.

No table of gains is kept, so memory does not grow with k. A vertex's key in a heap is an upper
bound on its gain, raised in O(1) when a neighbour moves and made exact when it reaches the top.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Floats = NDArray[np.float64]
# Narrow and literal integers are widened before a call, or numba would compile the callee again.
Index = int | np.int64

# Moves in a larger net hardly change its pins' gains, and telling them all would be quadratic.
LARGE_NET = 500
# The pull heap costs a sweep to aim at another block. A pass may spend this many arcs on that.
AIMING_WORK = 200_000


class Network(NamedTuple):
    """Edges in compressed rows, nets by their pins and by vertex, and the vertices' loads."""

    start: Ints
    head: Ids
    weight: Floats
    pin_start: Ints
    pins: Ids
    net_weight: Floats
    net_start: Ints
    nets: Ids
    size: Floats
    members: Ints  # how many members of the group each vertex stands for


class Rules(NamedTuple):
    """Each block weighs from `least` to `most`, and block `host` holds `quota` members."""

    least: float
    most: float
    host: int
    quota: int
    unit: float  # the violation that one missing member or one empty block counts for


class Blocks(NamedTuple):
    """The partition, and what a pass keeps count of."""

    label: Ints  # by vertex
    load: Floats  # by block
    vertices: Ints  # by block
    held: Ints  # by block: members
    spread: Ids  # by net: the blocks that it meets
    met: Ids  # those blocks, from the net's pin_start on
    met_pins: Ids  # and the net's pins in each
    link: Floats  # by block: scratch, zero between calls
    linked: Ints  # k + 1 entries of scratch


class Heaps(NamedTuple):
    """Max-heaps side by side. Heap b < k holds block b's vertices, keyed by their best move.

    Heap k, the pull heap, holds v as item n + v, keyed by its move to one block in need.
    An item leaves by taking the key -inf.
    """

    first: Ints  # heap h is item[first[h]:first[h + 1]]
    item: Ints
    place: Ints  # by item
    key: Floats  # by item
    passed: Ints  # a few items that a search passed over, with the keys to give back
    passed_key: Floats


@kernel
def _set_key(heaps: Heaps, heap: Index, item: Index, value: float) -> None:
    """Among equal keys the latest goes first, which makes moves follow one another."""
    items, place, key = heaps.item, heaps.place, heaps.key
    first, end = heaps.first[heap], heaps.first[heap + 1]
    at, rising = place[item], value >= key[item]
    key[item] = value
    while True:
        if rising:
            other = first + (at - first - 1) // 2
            if at == first or key[items[other]] > value:
                break
        else:
            other = 2 * at - first + 1
            if other + 1 < end and key[items[other + 1]] > key[items[other]]:
                other += 1
            if other >= end or key[items[other]] <= value:
                break
        items[at] = items[other]
        place[items[at]] = at
        at = other
    items[at], place[item] = item, at


@kernel
def _count_pin(network: Network, blocks: Blocks, net: Index, block: int, change: Index) -> int:
    """Change the number of the net's pins in `block`, and return it."""
    at = network.pin_start[net]
    end = at + blocks.spread[net]
    while at < end and blocks.met[at] != block:
        at += 1
    if at == end:
        blocks.met[at], blocks.met_pins[at] = block, 0
        blocks.spread[net] += 1
    blocks.met_pins[at] += change
    pins = int(blocks.met_pins[at])
    if pins == 0:
        blocks.met[at], blocks.met_pins[at] = blocks.met[end - 1], blocks.met_pins[end - 1]
        blocks.spread[net] -= 1
    return pins


@kernel
def _best_move(
    network: Network, rules: Rules, blocks: Blocks, v: int, only: Index, lightest: int
) -> tuple[float, int, float, int]:
    """Return the gain and target of v's best move, and of its best move that breaks nothing.

    The targets are block `only`, or if that is -1, the blocks next to v and the `lightest`.
    """
    label, link, linked, load = blocks.label, blocks.link, blocks.linked, blocks.load
    own, found, base = label[v], 0, 0.0
    for arc in range(network.start[v], network.start[v + 1]):
        block = label[network.head[arc]]
        if block == own:
            base -= network.weight[arc]
        elif network.weight[arc] > 0:
            if link[block] == 0:
                linked[found] = block
                found += 1
            link[block] += network.weight[arc]
    for i in range(network.net_start[v], network.net_start[v + 1]):
        net = network.nets[i]
        half, spread, at = network.net_weight[net] / 2, blocks.spread[net], network.pin_start[net]
        alone = False
        for j in range(at, at + spread):
            alone |= blocks.met[j] == own and blocks.met_pins[j] == 1
        if not alone:
            base -= 2 * half if spread == 1 else half
        for j in range(at, at + spread):
            block = blocks.met[j]
            if block != own and half > 0:
                if link[block] == 0:
                    linked[found] = block
                    found += 1
                link[block] += 2 * half if alone and spread == 2 else half
    extra = only if only >= 0 else lightest
    if extra != own and link[extra] == 0:
        linked[found] = extra
        found += 1
    spare = blocks.vertices[own] > 1 and load[own] - network.size[v] >= rules.least
    if own == rules.host and network.members[v] > 0:
        spare &= blocks.held[own] - network.members[v] >= rules.quota
    best, target, best_safe, safe_target = -np.inf, -1, -np.inf, -1
    for j in range(found):
        block = linked[j]
        gain, link[block] = base + link[block], 0.0
        if only >= 0 and block != only:
            continue
        if gain > best or (gain == best and load[block] < load[target]):
            best, target = gain, block
        if (
            spare
            and load[block] + network.size[v] <= rules.most
            and (gain > best_safe or (gain == best_safe and load[block] < load[safe_target]))
        ):
            best_safe, safe_target = gain, block
    return best, target, best_safe, safe_target


@kernel
def _shift_key(heaps: Heaps, heap: Index, item: Index, change: float) -> None:
    if change != 0 and heaps.key[item] > -np.inf:
        _set_key(heaps, heap, item, heaps.key[item] + change)


@kernel
def _move(network: Network, blocks: Blocks, heaps: Heaps, v: int, target: int, aim: Index) -> None:
    """Move v for the rest of the pass. The pull heap is aimed at block `aim`."""
    label, n, k = blocks.label, len(blocks.label), len(blocks.load)
    source = label[v]
    _set_key(heaps, source, v, -np.inf)
    _set_key(heaps, k, n + v, -np.inf)
    label[v] = target
    for block, sign in (source, -1), (target, 1):
        blocks.load[block] += sign * network.size[v]
        blocks.vertices[block] += sign
        blocks.held[block] += sign * network.members[v]
    drawn = int(aim == target) - int(aim == source)
    for arc in range(network.start[v], network.start[v + 1]):
        u, weight = np.int64(network.head[arc]), network.weight[arc]
        freed = int(label[u] == source) - int(label[u] == target)
        _shift_key(heaps, label[u], u, (freed + int(label[u] != target)) * weight)
        _shift_key(heaps, k, n + u, (freed + drawn) * weight)
    for i in range(network.net_start[v], network.net_start[v + 1]):
        net = np.int64(network.nets[i])
        left = _count_pin(network, blocks, net, source, np.int64(-1))
        arrived = _count_pin(network, blocks, net, target, np.int64(1))
        begin, end = network.pin_start[net], network.pin_start[net + 1]
        if (left <= 1 or arrived == 1) and end - begin <= LARGE_NET:
            rise = network.net_weight[net] * (2 if end - begin == 2 else 1)
            for j in range(begin, end):
                u = np.int64(network.pins[j])
                _shift_key(heaps, label[u], u, rise)
                _shift_key(heaps, k, n + u, rise)


@kernel
def _survey(rules: Rules, blocks: Blocks) -> tuple[float, int, int, int]:
    """Return the violation, an overfull and an underfull block or -1, and the lightest block."""
    violation = rules.unit * max(0, rules.quota - blocks.held[rules.host])
    over, under, lightest = -1, -1, 0
    for block in range(len(blocks.load)):
        load = blocks.load[block]
        if load > rules.most:
            violation, over = violation + load - rules.most, block
        if load < rules.least:
            violation, under = violation + rules.least - load, block
        if blocks.vertices[block] == 0:
            violation, under = violation + rules.unit, block
        if load < blocks.load[lightest]:
            lightest = block
    return violation, over, under, lightest


@kernel
def _choose(
    network: Network,
    rules: Rules,
    blocks: Blocks,
    heaps: Heaps,
    heap: int,
    only: Index,
    lightest: int,
    safe: bool,
) -> tuple[int, int, float]:
    """Return the best move in `heap` as (vertex, target, gain), or a vertex of -1.

    With `heap` -1 it is the best of any block. A `safe` move breaks nothing. If a block must be
    mended and has no such move, an unsafe one may open a swap of unequal weights.
    """
    n, passed = len(blocks.label), 0
    chosen, target, gain = -1, -1, 0.0
    while True:
        at, top = heap, -np.inf
        for h in range(len(blocks.load)) if heap < 0 else range(heap, heap + 1):
            if heaps.first[h] < heaps.first[h + 1] and heaps.key[heaps.item[heaps.first[h]]] > top:
                at, top = h, heaps.key[heaps.item[heaps.first[h]]]
        if top == -np.inf:
            break
        item = heaps.item[heaps.first[at]]
        best, block, best_safe, safe_block = _best_move(
            network, rules, blocks, item % n, only, lightest
        )
        value = best_safe if safe else best
        if heap >= 0 and safe and network.size[item % n] == 0 and blocks.vertices[lightest] > 0:
            value = best = -np.inf  # it would mend nothing
        if value >= top:
            chosen, target, gain = item % n, safe_block if safe else block, value
            break
        if heap >= 0 and value < best and passed < len(heaps.passed):
            heaps.passed[passed], heaps.passed_key[passed] = item, best
            passed += 1
        _set_key(heaps, at, item, value)
    for i in range(passed):
        _set_key(heaps, heap, heaps.passed[i], heaps.passed_key[i])
    if chosen < 0 and passed > 0:
        chosen = heaps.passed[0] % n
        gain, target, _, _ = _best_move(network, rules, blocks, chosen, only, lightest)
    return chosen, target, gain


@kernel
def _begin(network: Network, blocks: Blocks, heaps: Heaps, order: Ints) -> None:
    """Count what the labels imply, and lay every item out with the key -inf."""
    n, k = len(order), len(blocks.load)
    for block in range(k):
        blocks.load[block] = blocks.vertices[block] = blocks.held[block] = 0
    for v in order:
        blocks.load[blocks.label[v]] += network.size[v]
        blocks.vertices[blocks.label[v]] += 1
        blocks.held[blocks.label[v]] += network.members[v]
    for net in range(len(blocks.spread)):
        blocks.spread[net] = 0
        for j in range(network.pin_start[net], network.pin_start[net + 1]):
            _count_pin(network, blocks, net, blocks.label[network.pins[j]], np.int64(1))
    end = 0
    for block in range(k):
        end += blocks.vertices[block]
        heaps.first[block] = end
    heaps.first[k], heaps.first[k + 1] = n, 2 * n
    for v in order:
        heaps.first[blocks.label[v]] -= 1
        for item, at in (v, heaps.first[blocks.label[v]]), (n + v, n + v):
            heaps.item[at], heaps.place[item], heaps.key[item] = item, at, -np.inf


@kernel
def fm_pass(
    network: Network,
    rules: Rules,
    blocks: Blocks,
    heaps: Heaps,
    order: Ints,
    origin: Ints,
    moved: Ints,
    strict: bool,
    patience: int,
) -> tuple[float, float]:
    """Move each vertex at most once. Return the violation left, and the fall in cost.

    A `strict` pass breaks nothing that holds. It stops `patience` moves after its best feasible
    state. `order` is a permutation that settles ties, and `origin` and `moved` are scratch.
    """
    label, n, k = blocks.label, len(order), len(blocks.load)
    anywhere: Any = np.int64(-1)
    _begin(network, blocks, heaps, order)
    violation, over, under, lightest = _survey(rules, blocks)
    for v in order:
        origin[v] = label[v]
        _set_key(heaps, label[v], v, _best_move(network, rules, blocks, v, anywhere, lightest)[0])
    aim, aimed_at_members, aims = anywhere, False, 0
    sweep = n + len(network.head) + len(network.pins)
    least_violation, best_gain, kept = violation, 0.0, 0
    total_gain, moves = 0.0, 0
    while least_violation > 0 or moves - kept < patience:
        lacking = blocks.held[rules.host] < rules.quota
        heap, only, safe = over, anywhere, strict or violation > 0
        if lacking or (over < 0 and under >= 0):
            heap, only, safe = k, rules.host if lacking else under, not lacking
            if only != aim or lacking != aimed_at_members:
                # A repair may need to fill every block, but not to go round in circles.
                if aims * sweep > AIMING_WORK and (least_violation == 0 or aims > 2 * k):
                    break
                aim, aimed_at_members, aims = only, lacking, aims + 1
                for v in order:
                    key = -np.inf
                    if origin[v] == label[v] != aim and (network.members[v] > 0 or not lacking):
                        key = _best_move(network, rules, blocks, v, aim, lightest)[0]
                    if key != heaps.key[n + v]:
                        _set_key(heaps, k, n + v, key)
        v, target, gain = _choose(network, rules, blocks, heaps, heap, only, lightest, safe)
        if v < 0:
            break
        _move(network, blocks, heaps, v, target, aim)
        moved[moves] = v
        moves, total_gain = moves + 1, total_gain + gain
        violation, over, under, lightest = _survey(rules, blocks)
        if violation < least_violation or (violation == least_violation and total_gain > best_gain):
            least_violation, best_gain, kept = violation, total_gain, moves
    for i in range(kept, moves):
        label[moved[i]] = origin[moved[i]]
    return least_violation, best_gain
