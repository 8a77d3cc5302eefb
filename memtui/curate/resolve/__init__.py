"""Resolve conflicts by entry: in a git operation that has stopped, or in committed markers."""
