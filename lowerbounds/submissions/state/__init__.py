"""Deciding when two states of a learner have the same future. docs/state.md gives the argument."""
