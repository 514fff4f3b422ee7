"""Playing against a learner: attacks, the worst-case search and shrinking."""
