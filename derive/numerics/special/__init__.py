"""Enclosures of the functions that Arb lacks."""
