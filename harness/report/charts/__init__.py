"""The charts. Each function draws one on a Canvas, or returns None if it would show nothing."""
