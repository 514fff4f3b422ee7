"""`play`: be the learner yourself."""
