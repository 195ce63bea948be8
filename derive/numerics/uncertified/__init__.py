"""Floating point, for experiments and cross-checks. No verdict rests on it."""
