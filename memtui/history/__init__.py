"""Snapshots, days, runs, lineage and its cache. It only reads the repository.

May import `git`, `changes` and `notes`.
"""
