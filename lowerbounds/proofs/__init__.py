"""Proving that a construction forces its count from every learner."""
