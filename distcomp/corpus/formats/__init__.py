"""From tagged and parsed files to shards of integer-coded tokens."""
