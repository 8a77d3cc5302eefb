"""The command line: thin over `Memory`. Commands never prompt."""
