"""An elementary concentration bound for Gibbs measures arising in statistical learning theory."""
