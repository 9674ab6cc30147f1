"""The clusters' shares, which the size bounds and `spread` are measured from."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from graphsub.errors import InputError, real_number
from graphsub.names import label_text, some
from graphsub.partition.demands.setting import Setting

# Thirds are typed as 0.333.
TYPING_ERROR = Fraction(1, 1000)


def as_typed(number: float) -> Fraction:
    """Return the decimal that was typed, so that 1.15 x 100 is 115."""
    return Fraction(str(number))


def is_by_weight(targets: Any) -> bool:
    """Whether `targets` maps weights to lists of shares, and not clusters to shares."""
    return hasattr(targets, "items") and any(isinstance(x, Iterable) for _, x in targets.items())


def resolve_targets(targets: Any, setting: Setting, needed_by: str) -> list[Fraction]:
    """Return each cluster's share. They add up to 1, but one entry stands for even shares."""
    if (k := setting.k) is None:
        advice = "; or give max_size" * (needed_by != "spread")
        raise InputError(f"{needed_by} is measured from n / k, so it needs k{advice}")
    if targets is None:
        return [Fraction(1, k)]
    if hasattr(targets, "items"):
        by_name = {label_text(cluster): share for cluster, share in targets.items()}
        if by_name.keys() != set(names := [setting.called(cluster) for cluster in range(k)]):
            raise InputError(
                f"targets has shares for {some(list(by_name))}, but the clusters are {some(names)}"
            )
        targets = [by_name[name] for name in names]
    listed = [targets] if isinstance(targets, str) or not isinstance(targets, Iterable) else targets
    shares = [real_number(share, "each of targets", 0, 1e300) for share in listed]
    if len(shares) != k:
        raise InputError(f"targets lists {len(shares)} shares, one for each cluster, but k is {k}")
    exact = [Fraction(share).limit_denominator(10**9) for share in shares]
    if abs((total := sum(exact, Fraction())) - 1) > TYPING_ERROR or not all(exact):
        raise InputError(
            "targets must be shares above 0 that add up to 1, but "
            + (f"they add up to {float(total):.12g}" if all(exact) else "one is 0")
        )
    return [share / total for share in exact]
