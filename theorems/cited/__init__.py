"""Results taken on trust, each with its source and hypotheses."""
