"""One replay: the virtual clock, the history and its guards, and what a strategy sets in motion."""
