"""Users' code: loading it, supervising it, and telling when two of its states are the same."""
