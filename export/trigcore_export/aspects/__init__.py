"""Training for the aspects pipeline."""
