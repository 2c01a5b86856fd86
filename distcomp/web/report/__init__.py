"""Pages and tables about a finished run, which need no server."""
