"""The value of the game over all deterministic learners, and strategies that attain it."""
