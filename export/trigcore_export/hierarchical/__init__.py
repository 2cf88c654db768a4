"""Training and export of the hierarchical pipeline."""
