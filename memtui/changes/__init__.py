"""Match, diff, edit and merge by entry. Pure, and the only matcher. May import `notes`."""
