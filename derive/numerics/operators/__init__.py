"""Enclosures of integrals, sums, extrema, limits, derivatives and expectations."""
