"""Each kind of space, from the steps that build it to the opened space, and vector files."""
