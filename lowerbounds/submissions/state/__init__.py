"""Deciding when two states of a learner have the same future, so that a search may treat them as one.

`model.py` is the entry point. It finds the code and data that the learner can reach (`reachable_code.py`), leaves out
the variables that cannot affect a classifier (`influence.py`) and the caches that only save time (`memos.py`), and
takes fingerprints of the rest (`snapshots.py`). docs/reference/state.md gives the argument that this is sound.
"""
