"""A collection of graphs that is prepared once and searched many times."""
