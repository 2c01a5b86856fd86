"""Turn what a user typed into what the index looks for."""

from distcomp.query.patterns.finding import Found, Patterns, check_no_pattern

__all__ = ["Found", "Patterns", "check_no_pattern"]
