"""Raw text to a folder of CoNLL-U, which grows from one command to the next."""
