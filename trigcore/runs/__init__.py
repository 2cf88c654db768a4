"""A job over many inputs: its output, its tally, resuming it, and a cluster for it."""
