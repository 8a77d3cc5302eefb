"""Checks, their fixes, and trace."""

from memtui.api.base import Base


class Checking(Base):
    pass
