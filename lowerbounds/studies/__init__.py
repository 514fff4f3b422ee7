"""Many runs in answer to one question: confirm, hunt and sweep."""
