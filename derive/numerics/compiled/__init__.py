"""A formula as a function for many points: on real balls, complex rectangles or power series."""
