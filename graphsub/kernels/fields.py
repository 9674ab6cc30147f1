"""Split UTF-8 text into fields."""

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Ints = NDArray[np.int64]
Counts = NDArray[np.int32]
Bytes = NDArray[np.uint8]

TAB, NEWLINE, BLANK, ZERO, NINE = b"\t\n 09"
MOST_DIGITS = 18  # any such number fits in 63 bits


@kernel
def split_lines(
    text: bytes, separator: int, marks: Bytes, codes: Ints, widths: Counts, words: Bytes
) -> tuple[int, int, int]:
    """Split `text`, which ends with a newline, at `separator`, or at runs of blanks if that is 0.

    A field that is a plain whole number goes into `codes`. Any other gets the code -1 and is
    copied to `words`, with a newline. `widths` gets each line's number of fields, or -1 if its
    first byte is set in `marks`. Return the lengths used of `codes`, `widths` and `words`.
    """
    at = fields = lines = copied = 0
    while at < len(text):
        first_field, more = fields, False
        while True:
            byte = text[at]
            while byte == BLANK or (byte == TAB and separator != TAB):
                at += 1
                byte = text[at]
            if byte == NEWLINE and not more:
                widths[lines] = fields - first_field
                break
            if fields == first_field and marks[byte]:
                while text[at] != NEWLINE:
                    at += 1
                widths[lines] = -1
                break
            begin, value = at, 0
            while ZERO <= byte <= NINE:
                if at - begin < MOST_DIGITS:
                    value = 10 * value + (byte - ZERO)
                at += 1
                byte = text[at]
            digits = at - begin
            while byte != NEWLINE and (
                byte != separator if separator else byte != BLANK and byte != TAB
            ):
                at += 1
                byte = text[at]
            plain = 0 < digits == at - begin and digits <= MOST_DIGITS
            if not plain or (digits > 1 and text[begin] == ZERO):
                value = -1
                for i in range(begin, at):
                    words[copied] = text[i]
                    copied += 1
                words[copied] = NEWLINE
                copied += 1
            codes[fields] = value
            fields += 1
            more = byte == separator
            if more:
                at += 1
        at += 1
        lines += 1
    return fields, lines, copied
