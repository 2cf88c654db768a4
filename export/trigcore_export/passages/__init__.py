"""The recipe for the default model: a screen, an encoder and a document head."""
