"""From YAML and overrides to checked, typed settings."""
