"""Proofs for every size at once: the sizes, and perhaps the discount, are unknowns in the queries to z3."""
