"""Chains of checked claims: derivations, thresholds, tables and audits."""
