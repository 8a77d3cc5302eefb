"""What keys do on every tab: each flow asks what it must, calls `Memory`, and reports."""
