"""The check of a trace. It states the rules for itself, and imports no engine."""
