"""What can be said: formulas, functions, laws, domains and claims."""
