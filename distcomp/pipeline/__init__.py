"""Configuration, the plan, its steps, and the runner that builds them."""
