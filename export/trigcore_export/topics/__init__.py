"""Training and export of the topics pipeline."""
