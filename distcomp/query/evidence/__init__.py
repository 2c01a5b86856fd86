"""Questions that the corpus's sentences answer: concordances, sketches, senses and idioms."""
