"""Plan an agent's setup or its undoing, and carry the plan out.

What setup added is noted in `setup.json`, so that undo takes out that and nothing else.
The agents' files hold their tokens, so no copy of one is kept or shown.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memtui import storage
from memtui.config import data_folder
from memtui.curate import driver_setup
from memtui.discovery.locate import NoMemoryError, open_store
from memtui.errors import MemtuiError
from memtui.history.plain import history_target
from memtui.history.store import Store
from memtui.project.locate import project_folder
from memtui.setup.agents import HOOK, INSTRUCTION, SERVER, Agent, Commands
from memtui.setup.steps import KINDS, SetupStep
from memtui.writing.disk import Disk, write_durably

FORMAT = 1
_STEP = {"kind": str, "what": str, "path": str, "keys": [str], "added": str, "depth": int}
_SHAPE = {"agents": {str: [_STEP]}, "made": [str], "blank": {str: str}}


@dataclass
class SetupRecord:
    """`made` lists the files and folders that setup made, and `blank` those that were blank."""

    agents: dict[str, list[SetupStep]] = field(default_factory=dict)
    made: list[str] = field(default_factory=list)
    blank: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "SetupRecord":
        def build(data: storage.Json) -> SetupRecord:
            rows = data["agents"].items()
            agents = {name: [KINDS[s.pop("kind")](**s) for s in steps] for name, steps in rows}
            return cls(agents, data["made"], data["blank"])

        hint = "Move it away. `setup --undo` will then not know what to take out."
        return storage.load_json(data_folder() / "setup.json", FORMAT, build, hint, _SHAPE) or cls()

    def save(self) -> None:
        agents = {
            name: [{"kind": step.kind, **asdict(step)} for step in steps]
            for name, steps in self.agents.items()
        }
        storage.save_json(data_folder() / "setup.json", FORMAT, vars(self) | {"agents": agents})


class Plan:
    """Every file is read and changed in memory first, so that a broken one stops it all."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        # Each step, and whether it goes in or out.
        self.changes: list[tuple[SetupStep, bool]] = []
        self.notes: list[str] = []
        self._loaded = SetupRecord.load()
        self._record = deepcopy(self._loaded)
        self._earlier = self._record.agents.pop(agent.name, [])
        self._own = self._earlier.copy()
        self._others = [step for steps in self._record.agents.values() for step in steps]
        self._before: dict[str, str | None] = {}
        self._after: dict[str, str | None] = {}

    def add(self, step: SetupStep) -> None:
        for old in [old for old in self._own if old.slot == step.slot]:
            if old.value == step.value and _is_in(old, self._text(old.path)):
                return
            self.remove(old)
        with _reading(step):
            text = self._text(step.path)
            if _is_in(step, text):
                # Two agents can share one clone's merge driver.
                self._own += [other for other in self._others if other.slot == step.slot][:1]
                if step.what in (SERVER, INSTRUCTION):
                    self.notes.append(f"{step.path} has a memtui {step.what} already, which stays.")
                return
            if text is None:
                places = (Path(step.path), *Path(step.path).parents)
                self._record.made += [str(p) for p in places if not os.path.lexists(p)]
            elif step.blank and not text.strip():
                self._record.blank[step.path], text = text, None
            self._after[step.path], done = step.add(step.blank if text is None else text)
        self._own.append(done)
        self.changes.append((done, True))

    def remove(self, step: SetupStep) -> None:
        self._own.remove(step)
        text = self._text(step.path)
        with _reading(step):
            if step in self._others or not (text and _is_in(step, text)):
                return
            rest: str | None = step.remove(text)
        if rest == step.blank and step.path in self._record.made:
            rest = None
        elif rest == step.blank:
            rest = self._record.blank.pop(step.path, rest)
        self._after[step.path] = rest
        self.changes.append((step, False))

    def remove_all(self) -> None:
        for step in reversed(self._own.copy()):
            self.remove(step)

    def carry_out(self) -> None:
        changed = {path: text for path, text in self._after.items() if text != self._before[path]}
        if not (changed or self._own or self._earlier):
            return
        with storage.holding(data_folder() / "setup.lock", 30, "Another memtui is setting up"):
            if SetupRecord.load() != self._loaded:
                raise MemtuiError("Another setup ran just now", "Nothing was changed. Try again.")
            for path in changed:
                if _read(path) != self._before[path]:
                    raise MemtuiError(f"{path} changed just now", "Nothing was changed. Try again.")
                if os.path.exists(path) and not os.access(path, os.W_OK):
                    raise MemtuiError(f"{path} is read-only", "Nothing was changed.")
            # Noted before it is added and after it is taken out, so a crash leaves nothing unknown.
            leaving = [step for step in self._earlier if step not in self._own]
            self._save([*leaving, *self._own], self._loaded.blank)
            for path, text in changed.items():
                _replace(path, self._before[path], text)
            for folder in () if self._own else sorted(self._record.made, reverse=True):
                with suppress(OSError):
                    os.rmdir(folder)
            self._record.made = list(filter(os.path.lexists, dict.fromkeys(self._record.made)))
            self._save(self._own, {})

    def _save(self, steps: list[SetupStep], blank: dict[str, str]) -> None:
        record, own = self._record, {self.agent.name: steps} if steps else {}
        SetupRecord(record.agents | own, record.made, blank | record.blank).save()

    def _text(self, path: str) -> str | None:
        if path not in self._before:
            self._before[path] = self._after[path] = _read(path)
        return self._after[path]


def plan_setup(agent: Agent, paths: Sequence[str], flags: Sequence[str] = ()) -> Plan:
    """For the memories at `paths`, or else for the one in reach. `flags` go to the server."""
    stores = [open_store(path) for path in paths] or [_in_reach(agent)]
    root = stores[0].root
    follows = not paths and agent.starts_in_project and project_folder(root) not in (None, root)
    commands = Commands([] if follows else list(map(_target, stores)), flags)
    is_plain = any(store.repository.plain for store in stores)
    plan, steps = Plan(agent), list(agent.steps(agent.folder(), commands))
    for step in steps:
        if is_plain or not step.what.startswith(HOOK):
            plan.add(step)
    for store in stores:
        for step in () if store.repository.plain else driver_steps(store):
            plan.add(step)
    served = ", ".join(map(str, commands.memories)) or f"each project's own memory, here {root}"
    plan.notes.append(f"{agent.title} gets {served}.")
    offered = {step.what for step in steps}
    if INSTRUCTION not in offered:
        plan.notes.append(f"For the instruction, run this again once {agent.title} has started.")
    if is_plain and HOOK not in offered:
        cron = f"*/10 * * * * {commands.snapshot}".replace("%", r"\%")
        plan.notes.append(f"For snapshots, add this with `crontab -e`: {cron}")
    plan.notes += [agent.afterwards] if is_plain and agent.afterwards else []
    return plan


def plan_undo(agent: Agent) -> Plan:
    plan = Plan(agent)
    plan.remove_all()
    return plan


def driver_steps(store: Store) -> Iterator[SetupStep]:
    """What `merge-driver --install` does, in a form that can be taken out again."""
    header = f'[merge "{driver_setup.NAME}"]'
    settings = (
        '\t{} = "{}"'.format(key, re.sub(r'["\\]', r"\\\g<0>", value))
        for key, value in driver_setup.driver_settings().items()
    )
    section = rf"(?m)^{re.escape(header)}.*\n(?:[ \t].*\n)*"
    config = str(store.repository.common_dir / "config")
    yield SetupStep("merge driver", config, [section], "\n".join([header, *settings]))
    lines = driver_setup.driver_attributes(store)
    any_line = rf"(?m)^(?:{'|'.join(map(re.escape, lines))})\r?\n"
    what = f"merge driver for {shlex.quote(str(store.root))}"
    yield SetupStep(what, str(driver_setup.attributes_path(store)), [any_line], "\n".join(lines))


def is_present(step: SetupStep) -> bool:
    return _is_in(step, _read(step.path))


def _is_in(step: SetupStep, text: str | None) -> bool:
    with _reading(step):
        return bool(text and text.strip() and step.is_in(text))


def _in_reach(agent: Agent) -> Store:
    try:
        return open_store(None)
    except NoMemoryError:
        own = (agent.folder() / name for name in ("workspace", "memories"))
        if not (found := next(filter(Path.is_dir, own), None)):
            raise
        return open_store(found)


def _target(store: Store) -> Path:
    """A memory may be a single file."""
    return history_target(store.repository.git_dir) if store.repository.plain else store.root


def _read(path: str) -> str | None:
    try:
        data = Path(path).read_bytes()
    except FileNotFoundError:
        return None
    if b"\0" in data:
        raise MemtuiError(f"{path} is not UTF-8 text", "Nothing was changed.")
    return data.decode(errors="surrogateescape")


def _replace(path: str, old: str | None, new: str | None) -> None:
    """The agent may be running, and saves these files itself."""
    before, after = (None if t is None else t.encode(errors="surrogateescape") for t in (old, new))
    # Many keep these files as links into a repository of dotfiles.
    target, draft = Path(path).resolve(), data_folder() / "setup.draft"
    hint = "Run the same command again to finish."
    try:
        if new is None and os.path.islink(path):
            os.unlink(path)
            return
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        write_durably(draft, after or b"")
        with closing(Disk(target.parent)) as disk:
            is_placed = disk.swap(target.name, before, after, draft)
    except OSError as error:
        raise MemtuiError(f"Cannot write {path}: {error.strerror}", hint) from None
    finally:
        draft.unlink(missing_ok=True)
    if not is_placed or _read(path) != new:
        raise MemtuiError(f"{path} changed just now", hint)


@contextmanager
def _reading(step: SetupStep) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise MemtuiError(
            f"Cannot change {step.path}: {error}",
            f"Nothing was changed. Mend it, or see to this by hand: {step.shown}",
        ) from None
