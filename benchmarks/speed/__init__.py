"""`make speed`: time the harness beside what a user would pick instead, and at ten times the input."""
