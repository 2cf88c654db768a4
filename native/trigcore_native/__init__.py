"""The Cython core. Use it through `trigcore.text`."""
