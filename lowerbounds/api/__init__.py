"""One function for each command. Names become objects here."""
