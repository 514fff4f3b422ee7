"""The built-in learners, and the handle through which engines reach any learner."""
