"""Bytes ⇄ entries, with their metadata, links and layouts. Pure: it reads and writes no file."""
