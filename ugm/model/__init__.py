"""Universe Graph Matching (Jiang et al. 2025): from images and points to a solver's costs."""
