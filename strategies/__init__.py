"""Compaction strategies, and the parts they are composed of."""
