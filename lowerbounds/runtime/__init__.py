"""Loading and supervising submitted code."""
