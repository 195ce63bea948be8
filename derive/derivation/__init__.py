"""Chains of checked claims: proofs, derivations, thresholds, orders, tables and audits."""
