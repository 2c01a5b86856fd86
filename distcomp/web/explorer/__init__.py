"""A local server and its page, for asking a run questions in a browser."""
