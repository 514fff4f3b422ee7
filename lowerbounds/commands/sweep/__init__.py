"""`sweep`: one job for each learner, instance and value of their parameters."""
