"""Graph and hypergraph files, one module a format."""
