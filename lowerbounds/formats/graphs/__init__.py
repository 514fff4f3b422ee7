"""Readers for the graph files that other tools save."""
