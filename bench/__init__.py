"""Benchmarks of the solver against its peers: `python -m bench --help`."""
