"""Deciding when two states of a learner have the same future. docs/reference/state.md gives the argument."""
