"""Constructions, their tables of cases, and the runner that lifts a table to d copies."""
