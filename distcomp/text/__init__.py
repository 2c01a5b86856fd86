"""Typed text to a tree of keys: tokens, lemmas, spellings, bracketing and compounds."""
