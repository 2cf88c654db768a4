"""Choose unlabelled windows of the training books for the next round of labelling.

    python -m trigcore_export.passages.mine TEXTS SHEETS [--model DIR]

Without a model, windows are picked by keyword and at random. With one, they are its most
confident and its least certain, and its alarms on books in which a topic has never been seen.
"""
