"""One reader for each format of raw documents. `texts.py` chooses among them."""
