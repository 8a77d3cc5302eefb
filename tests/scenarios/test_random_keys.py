import random

import pytest

from memtui.tui.actions import SCOPES
from tests.repos import texts
from tests.scenarios.driver import opened

# Quitting would end the test, and these others would start a browser or a model's command.
LEFT_OUT = {"quit", "source", "model"}
KEYS = [a.keys[0] for scope in SCOPES.values() for a in scope if a.keys and a.name not in LEFT_OUT]
KEYS += ["enter", "escape", "j"] * 5 + ["[", "语", "backspace", "tab"]
SIZES = [(80, 24), (140, 40), (40, 10), (200, 60), (12, 4)]


def is_allowed(app, key):
    is_palette = type(app.app.screen).__name__ == "Palette"
    return not (is_palette and key == "enter") and not (key == "m" and app.app.tab == "dream")


@pytest.mark.parametrize("seed", [1, 2])
async def test_random_keys_never_crash_or_lose_an_entry(demo, scaled, seed):
    chance, written = random.Random(seed), set(texts(demo.open().entries()))
    async with opened(demo.path, tab="audit") as app:
        for n in range(scaled(2500)):
            if is_allowed(app, key := chance.choice(KEYS)):
                app.send(key)
            if chance.random() < 0.7 or key in ("4", ":"):
                await app.settle()
            if chance.random() < 0.02:
                await app.pilot.resize_terminal(*chance.choice(SIZES))
            if chance.random() < 0.02:
                await app.settle()
                written.add(fact := f"Fact {n} came from the agent")
                note = demo.path / "agent.md"
                demo.commit({note: f"{note.read_text() if note.exists() else ''}- {fact}\n"})
                await app.poll()
    memory = demo.open().pinned()
    every = [*memory.entries(), *memory.removed()]
    assert written <= {event.entry.text for entry in every for event in memory.blame(entry)}
    assert demo.git("status", "--short") == ""
    demo.git("fsck")
