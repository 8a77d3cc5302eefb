"""Dream passes and their proposals."""

from memtui.api.base import Base


class Dreaming(Base):
    pass
