"""Seeded workloads with planted facts."""
