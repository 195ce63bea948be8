"""From the constants of a model to its requirements on n and beta, as formulas and numbers."""
