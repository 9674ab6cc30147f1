"""A sampling check that a function is symmetric and submodular."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any, Literal

import numpy as np

from graphsub.errors import real_number, whole_number
from graphsub.functions.cut import as_function
from graphsub.rounding import ROUNDING

Set = frozenset[int]
Quality = Literal["symmetric", "submodular"]


@dataclass(frozen=True)
class Violation:
    """Two sets A and B which prove that a function lacks a quality.

    Attributes
    ----------
    quality
        ``"symmetric"``: B is the complement of A, and their values differ by `excess`.
        ``"submodular"``: f(A | B) + f(A & B) exceeds f(A) + f(B) by `excess`.
    sets
        A and B, as frozensets of indices.
    """

    quality: Quality
    sets: tuple[Set, Set]
    excess: float

    def __str__(self) -> str:
        a, b = (sorted(subset) for subset in self.sets)
        if self.quality == "symmetric":
            return f"not symmetric: f({a}) and f({b}) differ by {self.excess:g}"
        return (
            f"not submodular: f(A | B) + f(A & B) exceeds f(A) + f(B) by {self.excess:g} "
            f"for A = {a}, B = {b}"
        )


def check_function(
    f: Any, samples: int = 1000, seed: int = 0, *, symmetric: bool = True, tolerance: float = 1e-9
) -> list[Violation]:
    """Look for sets which show that `f` is not symmetric, or not submodular, whatever its flags.

    Parameters
    ----------
    f
        A `SetFunction`, or a graph.
    samples
        How many pairs of sets to try, at up to 5 calls each.
    symmetric
        Pass ``False`` to check submodularity alone.
    tolerance
        An excess below this share of the largest value seen, or below 6e-14, counts as rounding.

    Returns
    -------
    list of Violation
        For each quality that fails, the smallest counter-example met. Empty if none fails.

    Notes
    -----
    Guarantee: a violation is a proof. An empty list is a proof only if 2^n <= 5 `samples`, when
    every set is tried: up to n = 12 by default. Otherwise a fault on few sets can be missed.

    Examples
    --------
    >>> import graphsub as gs
    >>> gs.check_function(gs.OracleFunction(4, lambda s: min(len(s), 4 - len(s))))
    []
    >>> for violation in gs.check_function(gs.OracleFunction(3, lambda s: len(s) ** 2)):
    ...     print(violation)
    not symmetric: f([]) and f([0, 1, 2]) differ by 9
    not submodular: f(A | B) + f(A & B) exceeds f(A) + f(B) by 2 for A = [0], B = [1]
    """
    function = as_function(f)
    samples, n = whole_number(samples, "samples", 1), function.n
    rng = np.random.default_rng(whole_number(seed, "seed"))
    tolerance = real_number(tolerance, "tolerance", 0, 1)
    largest = 0.0

    # Sets are the bits of integers here, which keeps thousands of large ones small.
    @cache
    def value(bits: int) -> float:
        nonlocal largest
        found = function._value(_mask(bits, n))
        largest = max(largest, abs(found))
        return found

    everything = (1 << n) - 1
    exhaustive = everything < 5 * samples
    pairs = list(_all_pairs(n) if exhaustive else _random_pairs(n, samples, rng))
    excess: dict[Quality, dict[tuple[int, int], float]] = {}
    if symmetric:
        sides = range(everything + 1) if exhaustive else [0, *(a for a, _ in pairs)]
        excess["symmetric"] = {
            (a, everything ^ a): abs(value(a) - value(everything ^ a)) for a in sides
        }
    excess["submodular"] = {
        (a, b): (value(a | b) - value(a)) - (value(b) - value(a & b)) for a, b in pairs
    }
    violations = []
    for quality, by_pair in excess.items():
        # A function that is 0 throughout has no scale to tell its rounding errors by.
        noise = max(tolerance * largest, ROUNDING)
        if failed := [pair for pair, x in by_pair.items() if x > noise]:
            a, b = min(failed, key=lambda pair: (pair[0].bit_count(), pair[1].bit_count()))
            violations.append(Violation(quality, (_members(a, n), _members(b, n)), by_pair[a, b]))
    return violations


def _all_pairs(n: int) -> Iterator[tuple[int, int]]:
    """Yield every S + i, S + j. Their inequalities imply all others."""
    for i, j in combinations([1 << element for element in range(n)], 2):
        yield from ((base | i, base | j) for base in range(1 << n) if not base & (i | j))


def _random_pairs(n: int, samples: int, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """Yield pairs of all sizes and overlaps. Fair coins would give only sets of about n / 2."""
    for _ in range(samples):
        # The sizes of A - B, B - A, A & B and the rest; often one takes nearly everything.
        shares = rng.dirichlet(np.full(4, rng.choice([0.1, 1.0])))
        sizes = rng.multinomial(n - 2, shares) + np.array([1, 1, 0, 0])
        part = rng.permutation(np.repeat(np.arange(4), sizes))
        yield _bits((part == 0) | (part == 2)), _bits((part == 1) | (part == 2))


def _bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def _mask(bits: int, n: int) -> np.ndarray:
    packed = np.frombuffer(bits.to_bytes(n // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=n, bitorder="little").view(np.bool_)


def _members(bits: int, n: int) -> Set:
    return frozenset(np.flatnonzero(_mask(bits, n)).tolist())
