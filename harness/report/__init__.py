"""From event logs to tables, charts and a recommendation."""
