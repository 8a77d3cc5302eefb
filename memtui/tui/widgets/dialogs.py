"""The ways to ask: choose by a key, pick from a list, fill in some fields, or edit a text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from memtui.notes.display import one_line
from memtui.tui.actions import key_name
from memtui.tui.render.text import Hanging, hints, line
from memtui.tui.widgets.modal import Dialog
from memtui.tui.widgets.rows import Rows

_STEPS = {"down": 1, "j": 1, "up": -1, "k": -1, "pagedown": 10, "pageup": -10}


class Choice(Dialog[str]):
    """Answers with the key of an option."""

    def __init__(
        self,
        title: str,
        options: Mapping[str, Text | str],
        body: Sequence[RenderableType] = (),
        leave: str = "Cancel",
    ) -> None:
        super().__init__(title, body)
        self._options, self._leave = options, leave

    def controls(self) -> ComposeResult:
        options = {**self._options, "escape": self._leave}
        lines = (
            Hanging(Text(f"{key_name(key):>5} ", "key"), Text.assemble(label))
            for key, label in options.items()
        )
        yield Static(Group(*lines), markup=False)

    def take_key(self, key: str) -> bool:
        if key in self._options:
            self.close(key)
        elif key in _STEPS:
            for body in self.query(VerticalScroll):
                body.scroll_relative(y=_STEPS[key], animate=False)
        else:
            super().take_key(key)
        return True


class Picker(Dialog[str]):
    """One of any number of names."""

    def __init__(
        self, title: str, names: Iterable[str], body: Sequence[RenderableType] = ()
    ) -> None:
        super().__init__(title, body)
        self._names = list(names)
        self._rows = Rows[str](lambda name: (line(name), Text()), str, lambda: None)

    def controls(self) -> ComposeResult:
        yield self._rows
        yield _keys({"enter": "choose", "escape": "cancel"})

    def on_mount(self) -> None:
        self._rows.styles.height = min(len(self._names), 12)
        self._rows.activate(True)
        self._rows.fill(self._names)

    def take_key(self, key: str) -> bool:
        if key == "enter":
            self.close(self._rows.current)
        elif key in _STEPS:
            self._rows.step(_STEPS[key])
        else:
            super().take_key(key)
        return True


def _keys(labels: Mapping[str, str]) -> Static:
    return Static(Group(hints(labels)), classes="keys", markup=False)


class Field(NamedTuple):
    label: str
    value: str = ""
    example: str = ""
    suggestions: Sequence[str] = ()


class Form(Dialog[list[str]]):
    def __init__(
        self, title: str, fields: Sequence[Field], body: Sequence[RenderableType] = ()
    ) -> None:
        super().__init__(title, body)
        self._fields = fields

    def controls(self) -> ComposeResult:
        for field in self._fields:
            yield Static(Text(field.label, "bold"), markup=False)
            suggester = SuggestFromList(
                list(map(one_line, field.suggestions)), case_sensitive=False
            )
            yield Input(one_line(field.value), field.example, suggester=suggester, compact=True)
        several = {"tab": "next field"} if len(self._fields) > 1 else {}
        yield _keys({"enter": "done", **several, "escape": "cancel"})

    def take_key(self, key: str) -> bool:
        if key == "enter":
            self.close([field.value.strip() for field in self.query(Input)])
        elif key in ("tab", "down"):
            self.focus_next(Input)
        elif key in ("shift+tab", "up"):
            self.focus_previous(Input)
        else:
            return super().take_key(key)
        return True


class Editor(Dialog[str]):
    def __init__(self, title: str, text: str, body: Sequence[RenderableType] = ()) -> None:
        super().__init__(title, body)
        self._text = text

    def controls(self) -> ComposeResult:
        area = TextArea(self._text, compact=True, highlight_cursor_line=False)
        area.cursor_blink = False
        yield area
        yield _keys({"enter": "save", "ctrl+j": "new line", "ctrl+u": "clear", "escape": "cancel"})

    def on_mount(self) -> None:
        area = self.query_one(TextArea)
        area.move_cursor(area.document.end)

    def take_key(self, key: str) -> bool:
        if key == "enter":
            self.close(self.query_one(TextArea).text)
        elif key == "ctrl+j":
            self.query_one(TextArea).insert("\n")
        elif key == "ctrl+u":
            self.query_one(TextArea).clear()
        else:
            return super().take_key(key)
        return True
