"""Loading, fingerprinting and copying submitted code."""
