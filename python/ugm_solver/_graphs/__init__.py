"""NetworkX and torch-geometric graphs: matching them, edit distances and common subgraphs."""
