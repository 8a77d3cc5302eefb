"""Revert, restore and undo."""

from memtui.api.base import Base


class Reverting(Base):
    pass
