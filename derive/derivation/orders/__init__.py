"""Order forms: shorter formulas are proposed, and both directions are proved."""
