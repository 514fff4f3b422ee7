"""The strategies of arms: the built-in families, whose parameters the search explores, and submitted ones."""
