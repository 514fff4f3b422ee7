"""Tables and pictures of bandit games."""
