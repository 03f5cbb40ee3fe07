"""What a call costs: cache rules, prices and the running bill."""
