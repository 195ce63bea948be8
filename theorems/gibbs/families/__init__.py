"""Kinds of learning problem. Each derives the constants of Theorem 2.1 from what defines it."""
