"""Turn what a user typed into what the index looks for."""

from distcomp.query.patterns.finding import Found, Patterns

__all__ = ["Found", "Patterns"]
