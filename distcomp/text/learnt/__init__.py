"""The tagger and parser that a run learns from its own corpus."""
