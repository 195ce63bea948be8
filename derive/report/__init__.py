"""Results as text, JSON, LaTeX, HTML and plots. Reports compute nothing."""
