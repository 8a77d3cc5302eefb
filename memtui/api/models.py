"""The models in the user's config."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from memtui.api.base import Base
from memtui.config import load_config

if TYPE_CHECKING:
    from memtui.llm import ModelSettings, Usage


class Models(Base):
    def model(self, name: str | None = None) -> ModelSettings | None:
        """The config's `[model]`, if any; or a `[models.NAME]`, or a preset, or `none`."""
        from memtui.llm import choose_model

        return choose_model(self._store.config, name)

    def _named_model(self, model: ModelSettings | str | None) -> ModelSettings | None:
        return self.model(model) if isinstance(model, str) else model

    def models(self) -> dict[str, ModelSettings]:
        """Every model in the config by name; the default one's is the empty string."""
        from memtui.llm import configured_models

        return configured_models(self._store.config)

    def save_model(self, model: ModelSettings, name: str = "") -> None:
        """Put `model` in the user's config, as the default or under a name."""
        from memtui.llm import save_model

        save_model(model, name)
        saved = load_config(self.root)
        self._store.config = replace(self._store.config, model=saved.model, models=saved.models)

    def check_model(self, model: ModelSettings, *, tick: Callable[[], None] | None = None) -> Usage:
        """Test the connection, sending nothing of the memory. Raises ModelError if it fails."""
        from memtui.llm import check_connection

        return check_connection(model, tick)
