"""What really happened in a recorded log."""
