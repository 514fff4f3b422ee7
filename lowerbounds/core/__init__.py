"""Errors, exact numbers, claims and budgets: what every other layer stands on."""
