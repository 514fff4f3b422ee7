"""The types whose objects never change, and behave alike whenever they are equal.

A snapshot of a learner's state need not copy such an object, and a fingerprint need not look inside it.
"""

IMMUTABLE: set[type] = {int, str, float, bytes, bool, type(None)}
"""Subclasses are not included."""


def immutable[T](kind: type[T]) -> type[T]:
    """A class decorator that adds the class to `IMMUTABLE`."""
    IMMUTABLE.add(kind)
    return kind
