"""Files with one text in each row, labelled or not."""
