"""Search, context and ask."""

from memtui.api.base import Base


class Recalling(Base):
    pass
