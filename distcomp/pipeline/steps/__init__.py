"""One module for each stage: `declare` names its artefacts, `build` makes the missing ones, and
`summary` says what they hold."""
