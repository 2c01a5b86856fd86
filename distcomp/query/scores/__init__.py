"""Questions about how well a run's models score."""
