"""SymPy at work. What it returns is a proposal until a proof method has checked it."""
