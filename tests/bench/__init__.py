"""The benchmark: `python -m tests.bench`. Every module here with a `JOBS` list is run."""
