"""The methods of `Memory`, one module per subject. Wiring only: the work is done below."""
