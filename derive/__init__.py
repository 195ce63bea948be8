"""A referee for bounds in learning theory and probability."""
