"""Transfer learning: new outputs on a trained screen and encoder, for a user's own labels."""
