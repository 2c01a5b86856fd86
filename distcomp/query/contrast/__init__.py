"""Compare sets of documents: their keywords, their collocates and how they use a word."""
