"""Rules, transcripts, the model and its validation. It yields proposals, and writes no memory.

May import `curate` and everything below it.
"""
