"""Where each word and each arc occurs, and the sentences there."""
