"""Questions that vectors answer: composing, neighbours, substitutes, search and dimensions."""
