"""From documents to passages of text, and from those to a parse."""
