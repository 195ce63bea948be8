"""Values with error bounds. Nothing here imports SymPy."""
