"""What a column of a table holds: numbers, categories, or nothing to cluster by."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from graphsub.arrays import Floats
from graphsub.errors import InputError, warn
from graphsub.formats.tables.values import marks_missing
from graphsub.functions.numbers import LARGEST
from graphsub.names import is_missing, label_text

# Words a row's position for a message, such as "row 7".
Place = Callable[[int], str]

MAX_CATEGORIES = 50
_SENTENCE = 40  # characters
_ID_TITLE = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|unnamed: 0|)|.*[a-z](Id|ID)")
_KEY_TITLE = re.compile(r"(.*[\W_])?(no\.?|nr\.?|number|code|key|index|row|#)", re.IGNORECASE)
_CODE_TITLE = re.compile(r"(.*[\W_])?(zip|(zip|post|postal)?code|phone)", re.IGNORECASE)
_UNITS = str.maketrans("\u2212", "-", "$€£¥₹%\u00a0\u202f\u2019")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")  # as accountants write it
_GAP = re.compile(r"(?<=\d)[ '](?=\d{3}(\D|$))")  # between thousands
# How numbers are written, with the translation into Python's way. The first wins a tie.
_NOTATIONS = [
    (
        re.compile(
            rf"[-+]?(([1-9]\d?\d?([{group}]\d\d\d)+|\d+)([{point}]\d*)?|[{point}]\d+)(e[-+]?\d+)?"
            "|[-+]?inf(inity)?",
            re.IGNORECASE,
        ),
        str.maketrans(point, ".", group),
    )
    for point, group in ((".", ","), (",", "."))
]


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values: numbers, or indices into its `categories`. NaN is a missing value."""

    title: Hashable
    values: Floats
    categories: tuple[str, ...] | None = None
    is_date: bool = False  # then the values are years

    @property
    def width(self) -> int:
        """The number of its coordinates. The categories are listed commonest first."""
        return 1 if self.categories is None else min(len(self.categories), MAX_CATEGORIES)

    @property
    def is_flag(self) -> bool:
        """Whether it holds two categories that are written as 0 and 1."""
        return bool(((self.values == 0) | (self.values == 1) | np.isnan(self.values)).all())

    def why_unusable(self, ids: bool) -> str | None:
        """Say why the column is no feature by default. With `ids`, numbers may be identifiers."""
        present = self.values[~np.isnan(self.values)]
        if not len(present):
            return "empty"
        if present.min() == present.max():
            return "constant"
        if self.is_date:
            return "dates"
        if self.categories is None:
            return "ids" if ids and _are_keys(self.title, present) else None
        if np.mean([len(text) for text in self.categories]) > _SENTENCE:
            return "free text"
        if len(self.categories) > max(len(present) // 2, 2):
            return "ids or free text"
        if 2 * len(present) < len(self.values):  # such as remarks, which no guess should fill in
            return "mostly empty"
        return f"over {MAX_CATEGORIES} values" if len(self.categories) > MAX_CATEGORIES else None


def has_id_title(title: Hashable) -> bool:
    """Whether `title` is like "id", "store_id" or "customerId", or that of an exported index."""
    return isinstance(title, str) and _ID_TITLE.fullmatch(title.strip()) is not None


def _are_keys(title: Hashable, numbers: Floats) -> bool:
    """Whether distinct whole numbers count the rows, or are account numbers by width or title."""
    if (numbers != np.floor(numbers)).any() or len(np.unique(numbers)) < len(numbers):
        return False
    least, most = int(numbers.min()), int(numbers.max())
    counting = most - least < 1.25 * len(numbers)
    one_width = least >= 10**7 and len(str(least)) == len(str(most))
    return bool(_KEY_TITLE.fullmatch(str(title))) or (len(numbers) >= 8 and (counting or one_width))


def read_column(title: Hashable, cells: Any, place: Place, like: Column | None = None) -> Column:
    """Read `cells` as numbers or as categories: whichever they are, or as `like` was read.

    A category that `like` does not have counts as missing.
    """
    numeric = None if like is None else like.categories is None
    is_code = _CODE_TITLE.fullmatch(str(title).strip()) is not None
    is_array = isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf"
    if is_array and (not is_code if numeric is None else numeric):
        return Column(title, _finite(title, cells.astype(np.float64), place))
    texts = [_text(cell) for cell in cells]
    counts = Counter(texts)
    given = [text for text in counts if not marks_missing(text)]
    if (like is None or like.is_date) and (years := _years(given)):
        return Column(title, np.array([years.get(text, np.nan) for text in texts]), is_date=True)
    numbers = {} if numeric is False else _numbers(title, given)
    words = [text for text in given if text not in numbers]
    if numeric is None:
        is_code |= all(map(str.isdecimal, given)) and any(re.match(r"0\d{3}", t) for t in given)
        numeric = not is_code and _are_numbers(counts, numbers, words)
    if not numeric:
        return _categories(title, texts, like)
    if words:
        raise InputError(
            f"column {label_text(title)!r} holds numbers, but {place(texts.index(words[0]))} has "
            f"{words[0][:_SENTENCE]!r}; correct it, or leave the cell empty"
        )
    values = np.array([numbers.get(text, np.nan) for text in texts])
    return Column(title, _finite(title, values, place))


def _categories(title: Hashable, texts: list[str], like: Column | None) -> Column:
    """Number the categories, the commonest first. Yes and yes are one, but A and a are not."""

    def key(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold() if len(text) > 1 else text

    counts, spelling = Counter(texts), dict[str, str]()
    for text in (like and like.categories) or sorted(counts, key=lambda t: (-counts[t], t)):
        if not marks_missing(text) or text.lower() == "none":  # among words, that is an answer
            spelling.setdefault(key(text), text)
    index = {found: code for code, found in enumerate(spelling)}
    codes = {text: index.get(key(text), np.nan) for text in counts}
    return Column(title, np.array([codes[text] for text in texts]), tuple(spelling.values()))


def _years(texts: list[str]) -> dict[str, float]:
    """Return each text as a year with its fraction, if all are dates such as 2021-03-31."""
    try:
        dates = {t: datetime.fromisoformat(t if t[4:5] == "-" else "") for t in texts}
    except ValueError:
        return {}
    spans = {text: date.replace(tzinfo=None) - datetime(2000, 1, 1) for text, date in dates.items()}
    return {text: 2000 + span / timedelta(365.2425) for text, span in spans.items()}


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    if is_missing(cell):
        return ""
    return label_text(float(cell)) if isinstance(cell, Real | Decimal) else str(cell)


def _numbers(title: Hashable, texts: list[str]) -> dict[str, float]:
    """Return the value of each text that is a number, in the notation that reads the most."""
    bare = [(text, _bare(text)) for text in texts]
    point, comma = (
        {text: float(digits.translate(plain)) for text, digits in bare if form.fullmatch(digits)}
        for form, plain in _NOTATIONS
    )
    pointed = [text for text in point if "." in text]
    if len(point) == len(comma) > len(pointed) > 0 and max(point.values()) < 1000:
        cause = f"the point in {pointed[0]!r} is read as marking decimals, not thousands"
        warn(f"column {label_text(title)!r}: {cause}")
    return max(point, comma, key=len)


def _bare(text: str) -> str:
    """Return a number without its unit, and with its sign in front."""
    digits = text.translate(_UNITS).strip()
    if negative := _NEGATIVE.fullmatch(digits):
        digits = f"-{(negative[1] or negative[2]).strip()}"
    return _GAP.sub("", digits)


def _are_numbers(counts: Counter[str], numbers: dict[str, float], words: list[str]) -> bool:
    """Tell numbers with stray words from categories such as 1, 2, 3+ and from mixed codes."""
    if not words:
        return True
    number_rows, word_rows = (sum(counts[text] for text in part) for part in (numbers, words))
    few_words = word_rows <= max(1, number_rows // 50) or (len(words) <= 3 and len(numbers) > 10)
    return number_rows > word_rows and few_words


def _finite(title: Hashable, values: Floats, place: Place) -> Floats:
    if (beyond := np.abs(values) > LARGEST).any():
        row = int(beyond.argmax())
        fault = "an infinite value" if np.isinf(values[row]) else f"a value past {LARGEST:g}"
        raise InputError(
            f"column {label_text(title)!r} has {fault} in {place(row)}; correct it, or leave the "
            "cell empty"
        )
    return values
