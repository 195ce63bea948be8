"""Plain text and LaTeX in, plain text and LaTeX out."""
