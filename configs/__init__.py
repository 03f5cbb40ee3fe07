"""Config groups: one YAML file for each strategy, workload, provider and model."""
