"""`sweep --report`: an index for the grader, and a page for each submission that can be sent to its author."""
