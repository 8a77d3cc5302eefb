"""Search, context and ask."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memtui import clock
from memtui.api.models import Models
from memtui.history.days import When, snapshot_at
from memtui.history.rows import EntryRows
from memtui.notes.entry import Entry

if TYPE_CHECKING:
    from memtui.llm import ModelSettings
    from memtui.recall.ask import Answer
    from memtui.recall.context import Context
    from memtui.recall.relevance import Relevance
    from memtui.recall.search import Catalog

DEFAULT_BUDGET = 2000


class Recalling(Models):
    # The last search's catalog and what it was made from, kept for the next keystroke.
    _searched: "tuple[object, Catalog] | None" = None
    _ranked: "Relevance | None" = None

    def search(
        self, query: str, at: When | None = None, *, among: Sequence[Entry] | None = None
    ) -> list[Entry]:
        """The entries that match, notes before logs: now, on a past day, or `among` those given.

        An empty query matches everything, and no query is an error.
        """
        from memtui.recall.query import parse_query
        from memtui.recall.search import Catalog

        view, searched = self._view(), self._searched
        listed = None if among is None else list(among)
        scope = (view, at, clock.today(), listed)
        if searched is None or searched[0] != scope:
            snapshot = view.snapshot if at is None else snapshot_at(view.history, at)
            entries = EntryRows(view.store, snapshot) if listed is None else listed
            searched = self._searched = (scope, Catalog(view, snapshot, entries))
        return searched[1].search(parse_query(query))

    def context(self, query: str, budget: int = DEFAULT_BUDGET) -> "Context":
        """What an agent should read about `query`, in at most `budget` tokens. Needs no model."""
        from memtui.recall.context import build_context

        return build_context(self._relevance(), query, budget)

    def ask(
        self,
        question: str,
        *,
        model: "ModelSettings | str | None" = None,
        progress: Callable[[str], None] | None = None,
    ) -> "Answer":
        """A model's answer, with checked citations; failing that, the question's context.

        `progress` is told each step, over and over while a model works, and cancels by raising
        CancelledError.
        """
        from memtui.recall.ask import ask

        chosen = self._named_model(model) if model else self.model()
        return ask(
            self._relevance(), question, chosen, DEFAULT_BUDGET, progress or (lambda _: None)
        )

    def _relevance(self) -> "Relevance":
        from memtui.recall.relevance import Relevance

        view, ranked = self._view(), self._ranked
        if ranked is None or ranked.view is not view:
            ranked = self._ranked = Relevance(view)
        return ranked
