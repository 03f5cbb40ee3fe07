"""What a strategy forgets: planted facts, and hindsight on real logs."""
