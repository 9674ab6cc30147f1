"""The empirical entropy of discrete variables, in nats.

A variable is an array of codes 0, 1, ..., one for each sample; a table has one variable a row.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.errors import InputError
from graphsub.functions.information.samples import as_table


def encode_samples(samples: Any) -> Ints:
    """Return the table of codes for `samples`, which has one column a variable."""
    # Lists become objects, or numpy would turn the categories 1 and "1" into the same text.
    table = as_table(samples, "the samples", None if isinstance(samples, np.ndarray) else object)
    codes = np.empty(table.shape[::-1], np.int64)
    for variable, column in enumerate(table.T):
        values = column.tolist()
        try:
            code = {value: i for i, value in enumerate(dict.fromkeys(values))}
            missing = [value for value in code if value is None or value != value]
        except TypeError:
            raise InputError(
                f"column {variable} of the samples holds something other than numbers or names"
            ) from None
        if missing:
            raise InputError(
                f"row {values.index(missing[0])}, column {variable} of the samples is "
                f"{missing[0]}; drop missing values, or give them a category of their own"
            )
        codes[variable] = [code[value] for value in values]
    return codes


def joint(variables: Iterable[Ints], samples: int) -> Ints:
    """Return the one variable whose codes are the distinct outcomes of `variables`."""
    codes, span = np.zeros(samples, np.int64), 1
    for variable in variables:
        levels = int(variable.max()) + 1
        if span * levels >= 2**63:
            codes = _renumbered(codes)
            span = int(codes.max()) + 1
            if span == samples:  # all samples differ already
                return codes
        codes = codes * levels + variable
        span *= levels
    return codes if span <= samples else _renumbered(codes)


def _renumbered(codes: Ints) -> Ints:
    return np.unique(codes, return_inverse=True)[1].astype(np.int64, copy=False)


def entropy(variable: Ints) -> float:
    """Return the entropy of one variable."""
    # Counting the counts makes the sum the same, to the last bit, however outcomes are numbered.
    frequency = np.bincount(np.bincount(variable))
    counts = np.flatnonzero(frequency[1:]) + 1
    return float((frequency[counts] * counts) @ np.log(len(variable) / counts)) / len(variable)


def joint_entropy(table: Ints, members: Ints) -> float:
    """Return the entropy of the variables `members` together."""
    return entropy(joint((table[member] for member in members), table.shape[1]))


def prefix_entropies(table: Ints, order: Ints, given: Ints | None = None) -> Floats:
    """Return the entropy of each prefix of `order`, from the empty one, together with `given`."""
    samples = table.shape[1]
    codes = joint([] if given is None else table[given], samples)
    entropies = [entropy(codes)]
    for member in order:
        codes = joint([codes, table[member]], samples)
        entropies.append(entropy(codes))
    return np.array(entropies)
