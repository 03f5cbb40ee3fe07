"""Checked configurations, and running many of them into a results folder."""
