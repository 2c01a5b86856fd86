"""A corpus's files, from raw text to a parse, and from a parse to token shards."""
