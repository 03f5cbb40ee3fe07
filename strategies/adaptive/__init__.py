"""Excerpts chosen by their chance of use, kept for as long as that is worth their price."""

from .strategy import Adaptive

__all__ = ["Adaptive"]
