"""The tables with which a reader's own topics are searched for."""
