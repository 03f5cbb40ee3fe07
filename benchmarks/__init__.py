"""Benchmarks: `publish` regenerates BENCHMARK.md, and `speed` times the harness itself."""
