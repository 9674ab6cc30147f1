"""Old names, until their users have moved."""

from graphsub.formats.graphs.options import Options
from graphsub.graphs.edge_list import EdgeList as Listed
from graphsub.graphs.edge_list import NumberNames

__all__ = ["Listed", "NumberNames", "Options"]
