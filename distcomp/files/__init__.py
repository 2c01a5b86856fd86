"""Users' files: streams, tables, lists, YAML, remote paths and safe output."""
