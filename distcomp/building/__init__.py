"""What is asked of whatever builds an artefact: the `Step` protocol, and its workers."""
