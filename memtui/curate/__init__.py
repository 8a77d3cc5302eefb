"""Edit, revert, resolve and sync: the only package that writes memory files.

May import `audit` and everything below it.
"""
