"""GraphML, through the standard library's XML parser.

igraph's reader cannot tell a missing weight from NaN, skips hyperedges, makes up the nodes that
edges misspell and gives no line for a bad weight, and networkx's ignores the defaults of keys.
"""

import re
from typing import Any, NamedTuple
from xml.parsers import expat

import numpy as np

from graphsub.errors import InputError, warn
from graphsub.formats.files import PathLike, refusal
from graphsub.formats.graphs.attributed import Record, list_records
from graphsub.formats.options import Options
from graphsub.graphs.edge_list import EdgeList

BANNER = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|(\w+:)?graphml)", re.IGNORECASE)
_TRUTH = {"true": True, "false": False, "1": True, "0": False}
_BLOCK = 1 << 20


class _Key(NamedTuple):
    name: str
    kind: str
    domain: str


class _Document:
    """Collects the nodes and edges as the parser meets them."""

    def __init__(self, path: PathLike, skipped_lines: int) -> None:
        self.path, self.skipped_lines = path, skipped_lines
        self.keys: dict[str, _Key] = {}
        self.defaults: dict[str, Any] = {}  # by the key's id
        self.records: dict[str, list[Record]] = {"node": [], "edge": [], "graph": []}
        self.arcs: list[bool] = []  # by edge
        self.directed: list[bool] = []  # the default of each open graph
        self.open: list[tuple[str, Record | None]] = []
        self.key = ""  # the id of the key whose data or default is open
        self.text: list[str] = []
        self.label = ""
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
        self.parser.CharacterDataHandler = self.text.append
        self.parser.EntityDeclHandler = self.declare_entity

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped_lines

    def fault(self, cause: str) -> InputError:
        return refusal(self.path, self.line, cause)

    def declare_entity(self, *_: object) -> None:
        raise self.fault("declared entities are not read; write their text in place")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, parent = tag.rpartition(":")[2], self.open[-1][0] if self.open else None
        record = None
        # A label's text precedes any markup inside it.
        self.label = "" if tag == "NodeLabel" else self.label or "".join(self.text)
        self.text.clear()
        if parent is None and tag != "graphml":
            raise self.fault(f"this is XML, but not GraphML: it opens with <{tag}>")
        if parent in ("data", "default", ""):
            tag = ""  # the markup of a drawing program
        elif tag == "key":
            self.key = self.needed(tag, attributes, "id")
            name, kind = attributes.get("attr.name", self.key), attributes.get("attr.type", "")
            self.keys[self.key] = _Key(name, kind.lower(), attributes.get("for", "all"))
        elif tag == "data":
            self.key = self.needed(tag, attributes, "key")
        elif tag in self.records:
            record = self.start_record(tag, parent, attributes)
        elif tag == "hyperedge":
            raise self.fault("hyperedges are not read from GraphML; use an hMETIS file")
        elif parent == "graph" and tag != "desc":
            raise self.fault(f"expected <node> or <edge> in the graph, found <{tag}>")
        self.open.append((tag, record))

    def start_record(self, tag: str, parent: str | None, attributes: dict[str, str]) -> Record:
        if tag != "graph" and parent != "graph":
            raise self.fault(f"this <{tag}> is not directly inside a <graph>")
        if tag == "graph" and self.records[tag]:
            if parent == "graphml":
                raise self.fault("a second graph begins here; keep one in a file")
            warn("nested graphs are read as one, in which group nodes are vertices too")
        if tag == "graph":
            self.directed.append(attributes.get("edgedefault", "").lower() == "directed")
        elif tag == "edge":
            self.arcs.append(_TRUTH.get(attributes.get("directed", "").lower(), self.directed[-1]))
        needs = {"node": ["id"], "edge": ["source", "target"], "graph": []}[tag]
        record = Record(self.line, [self.needed(tag, attributes, name) for name in needs], {})
        if tag == "edge" and "weight" in attributes:
            record.values["weight"] = attributes["weight"]
        self.records[tag].append(record)
        return record

    def needed(self, tag: str, attributes: dict[str, str], name: str) -> str:
        if name not in attributes:
            raise self.fault(f"this <{tag}> has no {name}")
        return attributes[name]

    def end(self, written: str) -> None:
        tag = self.open.pop()[0]
        if tag == "graph":
            self.directed.pop()
        if written.endswith("NodeLabel"):  # as yEd draws it
            owners = [record for _, record in self.open if record is not None]
            if owners and (label := (self.label or "".join(self.text)).strip()):
                owners[-1].values.setdefault("label", label)
            self.text.clear()
        if tag not in ("data", "default"):
            return
        key = self.keys.get(self.key) or _Key(self.key, "", "all")
        value, owner = _typed("".join(self.text), key.kind), self.open[-1][1]
        if tag == "default":
            self.defaults[self.key] = value
        elif owner is not None and value is not None:
            if self.key not in self.keys and self.key.lower() != "weight":
                warn(f"{self.path}: no <key> declares the data {self.key!r}")
            if owner.values.setdefault(key.name, value) is not value and key.name == "weight":
                raise self.fault("the weight is given twice")


def _typed(text: str, kind: str) -> Any:
    """Return a value of its declared type. What does not fit stays text, for others to judge."""
    if kind in ("int", "long", "float", "double"):
        for number in (int, float) if kind in ("int", "long") else (float,):
            try:
                return number(text)
            except ValueError:
                continue
    if kind == "boolean":
        return _TRUTH.get(text.strip().lower(), text)
    if not text.strip():
        return None
    return text.strip() if text.startswith("\n") else text


def read_graphml(path: PathLike, content: str | bytes, options: Options) -> EdgeList:
    """Read a GraphML file. As bytes, it is decoded the way that it declares."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    data = data.removeprefix(b"\xef\xbb\xbf")
    body = data.lstrip()
    document = _Document(path, data.count(b"\n", 0, len(data) - len(body)))
    if isinstance(content, str):
        body = re.sub(rb"\A<\?xml[^>]*>", b"", body)  # which may declare another encoding
    try:
        for begin in range(0, len(body), _BLOCK):
            document.parser.Parse(body[begin : begin + _BLOCK], False)
        document.parser.Parse(b"", True)
    except InputError:
        raise
    except expat.ExpatError as error:
        hint = " (check quotes, & and <, and --encoding)" if "token" in str(error) else ""
        raise document.fault(f"broken XML: {expat.ErrorString(error.code)}{hint}") from None
    except (LookupError, ValueError) as error:
        raise document.fault(f"{error}; name the encoding with --encoding") from None
    nodes, edges, graphs = document.records.values()
    if not graphs:
        raise document.fault("there is no <graph>")
    for key, default in document.defaults.items():
        name, _, domain = document.keys.get(key) or _Key("", "", "")
        for record in nodes * (domain in ("node", "all")) + edges * (domain in ("edge", "all")):
            record.values.setdefault(name, default)
    # igraph numbers the nodes n0, n1, ... and keeps their names in an attribute.
    numbered = all(node.ids[0] == f"n{at}" for at, node in enumerate(nodes))
    name_keys = ["name"] if numbered else []
    one_way = np.array(document.arcs) if len(set(document.arcs)) > 1 else any(document.arcs)
    return list_records(path, nodes, edges, options, name_keys=name_keys, one_way=one_way)
