"""Expansions with an explicit error bound, for tails, singular points, limits and far suprema."""
