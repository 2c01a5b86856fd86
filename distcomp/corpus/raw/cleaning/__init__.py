"""Undo what printing, scanning and publishing did to a text, a stretch of it at a time."""
