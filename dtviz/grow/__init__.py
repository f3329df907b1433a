"""Growing: recipes, the one grower, and the candidates of a node."""
