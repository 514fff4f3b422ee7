"""What all commands share: their declaration, the base of their results, and the guard on their outputs."""
