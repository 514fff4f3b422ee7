"""The trace format, and a checker that shares no rule with the game or the search."""
