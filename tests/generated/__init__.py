"""Invented memories with a known past. The generator knows nothing of how memtui matches."""
