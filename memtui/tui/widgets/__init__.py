"""The parts that every tab is built from. None of them knows about memory."""
