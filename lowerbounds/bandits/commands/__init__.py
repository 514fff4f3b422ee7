"""The commands of the bandit game, with their results."""
