"""Benchmarks beside the peers: `./dev bench`."""
