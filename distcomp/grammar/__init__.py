"""From a parse to arcs, phrases and trees, in the same terms for every label scheme."""
