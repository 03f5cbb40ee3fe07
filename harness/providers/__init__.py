"""Who writes the summaries."""
