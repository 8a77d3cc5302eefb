"""Starting a memory, adding to it, moving within it, and snapshots."""

from memtui.api.base import Base


class Growing(Base):
    pass
