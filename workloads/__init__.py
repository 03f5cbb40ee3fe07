"""What gets replayed: seeded generators, and readers of agent logs."""
