"""Verdicts, the queue, the error rate and the checks. It writes only to the audit branch.

May import `history` and everything below it.
"""
