"""Entries, changes and figures as styled text. No widgets, and no state."""
