"""Liming Wu, Sharp Bernstein inequality and applications to Machine Learning."""
