"""What each command answers: typed fields, their JSON form, their text and their exit code."""
