"""Correcting, removing and marking entries."""

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

from memtui.api.base import Base, Ref
from memtui.errors import MemtuiError
from memtui.verdicts.verdict import BAD
from memtui.writing.action import Outcome, WriteOptions


class Editing(Base):
    def edit(self, ref: Ref, text: str, **options: Unpack[WriteOptions]) -> Outcome:
        """Replace an entry's text, as one commit. Its metadata stays, less any `[flag: …]`."""
        from memtui.curate.editing import edit

        return edit(self._store, self.entry(ref), text, **options)

    def remove(self, refs: Ref | Sequence[Ref], **options: Unpack[WriteOptions]) -> Outcome:
        """Remove entries, as one commit. What was nested under one moves up a level."""
        from memtui.curate.editing import remove

        return remove(self._store, self._entries_named(refs), **options)

    def mark(
        self,
        refs: Ref | Sequence[Ref],
        value: Literal["wrong", "stale", "noise"] | None,
        **options: Unpack[WriteOptions],
    ) -> Outcome:
        """Write `[flag: wrong]` into entries, where the agent reads it. None takes it out."""
        from memtui.curate.editing import mark

        _require_mark(value)
        return mark(self._store, self._entries_named(refs), value, **options)

    def repair(
        self,
        remove: Ref | Sequence[Ref] = (),
        mark: Mapping[Ref, str] | None = None,
        correct: Mapping[Ref, str] | None = None,
        **options: Unpack[WriteOptions],
    ) -> Outcome:
        """Remove, mark and correct entries as one commit, with the headings that are left empty."""
        from memtui.curate.editing import repair

        memory = self._at_one_moment()
        gone = memory._entries_named(remove)
        marks, texts = (
            {memory.entry(r): v for r, v in (by or {}).items()} for by in (mark, correct)
        )
        for value in marks.values():
            _require_mark(value)
        if twice := {*gone} & {*marks, *texts} or marks.keys() & texts.keys():
            raise MemtuiError(
                f"{twice.pop().place} can be removed, marked or corrected: choose one"
            )
        return repair(self._store, gone, marks, texts, **options)

    def mark_reference(
        self, path: str, is_reference: bool = True, **options: Unpack[WriteOptions]
    ) -> Outcome:
        """Keep a note or a folder out of the audit, in every clone; or with False, take it in."""
        from memtui.curate.reference import mark_reference

        return mark_reference(self._store, path, is_reference, **options)


def _require_mark(value: str | None) -> None:
    if value not in (*BAD, None):
        raise MemtuiError(f"{value!r} is no mark", "Use wrong, stale or noise.")
