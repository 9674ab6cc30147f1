"""The names of the formats, and how a file's extension or banner tells its own."""

from graphsub.errors import InputError
from graphsub.formats.files import PathLike, extension, refusal
from graphsub.formats.graphs import dimacs, edge_list, gml, graphml, konect, matrix_market, pajek

# The other names of each format. With a dot in front, each is an extension too.
_SYNONYMS = {
    "edgelist": "edges el ncol snap",
    "csv": "",
    "tsv": "",
    "konect": "",
    "metis": "graph mgraph chaco",
    "hmetis": "hgr",
    "mtx": "mm matrixmarket matrix-market",
    "dimacs": "col clq gr sp max dimacs-edge dimacs-sp dimacs-max",
    "gml": "",
    "graphml": "",
    "pajek": "net paj",
    "gaussian": "",
    "discrete": "",
}
_FORMATS = {word: name for name, words in _SYNONYMS.items() for word in [name, *words.split()]}
EDGE_LISTS = ("edgelist", "csv", "tsv")
_BANNERS = {
    "konect": konect.BANNER.match,
    "mtx": matrix_market.BANNER.search,
    "dimacs": dimacs.BANNER.match,
    "pajek": pajek.BANNER.match,
    "graphml": graphml.BANNER.match,
    "gml": gml.BANNER.match,
}
# Text in these formats could pass for an edge list, and the others deserve a plain answer.
_UNREAD = (
    ".adj .adjlist .dl .dot .g6 .gdf .gexf .gv .json .lgl .s6 .sif .tgf .vna "
    ".7z .mat .npy .npz .ods .parquet .pickle .pkl .tar .tgz .xls .xlsx .zip .zst"
)


def named_format(path: PathLike, format: str | None) -> str | None:
    """Return the format that `format` names, or else the extension, if it names one."""
    if format is not None:
        if (name := _FORMATS.get(str(format).lower().removeprefix("."))) is None:
            raise InputError(f"unknown format {format!r}; the formats are {', '.join(_SYNONYMS)}")
        return name
    suffix = extension(path)
    if suffix in _UNREAD.split():
        raise refusal(
            path,
            None,
            f"{suffix} is not a supported format; unpack the file, save it as CSV or GraphML, "
            "or name its format with --format",
        )
    return _FORMATS.get(suffix[1:])


def banner_format(content: bytes, encoding: str | None) -> str | None:
    """Return the format whose banner opens `content`, if any does."""
    try:
        head = content[: 1 << 16].decode(encoding or "utf-8", errors="replace")
    except (LookupError, UnicodeError):  # decoding the whole will say what is wrong
        return None
    head = head.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n") + "\n"
    if edge_list.OWN_FIRST_LINE.match(head):  # whatever its first vertex is called
        return None
    return next((name for name, opens in _BANNERS.items() if opens(head)), None)
