"""From the comments and markup of a parsed corpus to a table of its documents."""
