"""Adapters for compactors that were not written for this harness."""
