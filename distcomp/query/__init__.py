"""An opened run, and the questions that it answers."""
