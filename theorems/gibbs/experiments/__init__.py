"""Draws from the Gibbs measure, beside the bounds. An experiment never changes a verdict."""
