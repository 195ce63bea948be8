"""Proof methods, one to a file."""
