"""Conflicts and sync."""

from memtui.api.base import Base


class Resolving(Base):
    pass
