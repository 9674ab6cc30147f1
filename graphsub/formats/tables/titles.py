"""What the title of a column, or the name of an edge attribute, says about its values."""

import re
from collections.abc import Collection, Iterable
from itertools import chain, count

# Titles of the two ends that mean nothing else, wherever their columns stand.
_SOURCES = "from", "source|src|origin|sender|tail"
_TARGETS = "to", "target|tgt|trg|dst|dest|destination|sink|head|receiver|recipient"
# Words that set two titles apart as a pair, as in gene1,gene2 or start_station,end_station.
_PAIRS = "1:2 0:1 a:b u:v i:j start:end left:right first:second ego:alter von:nach"
_FILLER = "(node|vertex|id|name|label)*"
SOURCES, TARGETS = ([f"{_FILLER}({t}){_FILLER}" for t in end] for end in (_SOURCES, _TARGETS))

WEIGHTS = (r"(edge)?(weights?|wt|w)", r"capacity|strength|value|count|.*weight.*")
TIME = r".*(time|(?<!candi)date|year|stamp).*|ts?|day|week|month"
KIND = r"class|type|kind|label|group|colou?r|layer|sign|category|relation|interaction|concave"
SUMMARY = r"(grand)?totals?|sum|mean|median|average|avg"
PEER = r"(friend|neighbou?r|partner|contact|parent|child)(id)?"
ROW_NUMBER = r"|unnamed0|(edge|row)?(index|no|nr|key)|edge(id)?|row(id)?"
NO_ENDS = TIME, KIND, ROW_NUMBER, *WEIGHTS
ID = r"(.*[\W_])?(?i:id)|.*[a-z]I[Dd]"  # of the title as it is written


def plain(title: str) -> str:
    """Return a title in lower case, without punctuation and without a unit."""
    return re.sub(r"\(.*\)$|[\W_]", "", title.casefold())


def means(title: str, *patterns: str) -> bool:
    """Whether `title`, in plain form, fits any of the patterns."""
    return any(re.fullmatch(pattern, plain(title)) for pattern in patterns)


def _words(title: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(node|vertex)", r" \1 ", title[:100]).casefold()
    return re.findall(r"[^\W\d_]+|\d+", spaced)


def name_ends(first: str, second: str) -> bool:
    """Whether the titles say that their columns are an edge's source and target."""
    return any(means(first, s) and means(second, t) for s, t in zip(SOURCES, TARGETS, strict=True))


def form_pair(first: str, second: str) -> bool:
    """Whether the titles are equal but for one word that tells the two of a pair apart.

    >>> form_pair("gene1", "gene2"), form_pair("from_city", "to_city"), form_pair("user", "item")
    (True, True, False)
    """
    ours, theirs = _words(first), _words(second)
    differing = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    a, b = differing[0]
    roles = re.fullmatch(r"(\w{3,})(er|ing):\1(ee|ed)", f"{a}:{b}")  # as citing and cited
    return f"{a}:{b}" in _PAIRS.split() or name_ends(a, b) or roles is not None


def name_one_kind(first: str, second: str) -> bool:
    """Whether the titles are roles of one kind of thing: x,y, user,user_other or user,friend."""
    a, b = plain(first), plain(second)
    peer = means(first, PEER) or means(second, PEER)
    alike = set(_words(first)) <= set(_words(second)) and a != "id"
    letters = len(a) == len(b) == 1 and ord(b) - ord(a) == 1
    return peer or alike or letters or form_pair(first, second)


def unused_title(title: str, taken: Collection[str]) -> str:
    """Return `title`, or if it is `taken`, the first that is not of title_2, title_3, ..."""
    folded = {name.casefold() for name in taken}
    numbered = (f"{title}_{number}" for number in count(2))
    return next(name for name in chain([title], numbered) if name.casefold() not in folded)


def newest_title(title: str, titles: Iterable[str]) -> str:
    """Return the last of `titles` that `unused_title` may have given for `title`."""
    return [title, *(name for name in titles if re.fullmatch(rf"{title}(_\d+)?", name))][-1]
