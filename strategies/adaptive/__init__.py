"""Excerpts chosen by expected use, in as much room as native's bill pays for."""

from .strategy import Adaptive

__all__ = ["Adaptive"]
