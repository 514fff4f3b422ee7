"""The searches for profitable deviations and for equilibria. They know nothing of any mechanism."""
