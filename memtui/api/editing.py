"""Correcting, removing and marking entries."""

from memtui.api.base import Base


class Editing(Base):
    pass
