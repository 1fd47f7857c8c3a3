"""Context reset: notices a loop, saves what was ruled out, and keeps it ruled out after the context is gone."""
