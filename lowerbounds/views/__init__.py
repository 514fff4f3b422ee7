"""Text for people, made from results alone."""
