"""The config's `[model]` and `[models.NAME]` tables."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any
from urllib.parse import urlsplit

from memtui.config import Config, config_path, load_config, read_config_text
from memtui.errors import MemtuiError, NotFoundError
from memtui.notes.text import short_hash
from memtui.storage import replace_file

PRESETS = {
    "claude": (
        *("claude", "-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
        *("--no-session-persistence", "--output-format", "json", "--json-schema", "{schema}"),
    ),
    # Read-only still lets it read the disk, so its tools go, with the MCP servers of its config.
    "codex": (
        *("codex", "exec", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check"),
        *("--ignore-user-config", "--disable", "shell_tool", "--disable", "view_image"),
        *("--disable", "apps", "--config", "web_search=disabled"),
        *("--output-schema", "{schema_file}", "--output-last-message", "{answer_file}"),
    ),
}
# The models behind the presets hold far more than the smallest server, and think for minutes.
_PRESET_DEFAULTS = {"context_tokens": 100_000, "timeout": 900}
_LOCAL_HOSTS = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_LEAST = {"timeout": 0.01, "retries": 0, "context_tokens": 2048, "max_calls": 1}


@dataclass(frozen=True)
class ModelSettings:
    """One way to reach a model: exactly one of `base_url`, `command` and `preset`."""

    base_url: str = ""
    # What the endpoint or the preset's program calls the model.
    name: str = ""
    # The environment variable that holds the key. The key itself is never stored.
    api_key_env: str = ""
    command: tuple[str, ...] = ()
    preset: str = ""
    # Seconds for one call.
    timeout: float = 180
    retries: int = 2
    # The prompt and the answer together. The default is the smallest that servers start with.
    context_tokens: int = 4096
    # The most batches that one dream or reading sends.
    max_calls: int = 20
    # Further fields for the request's body, such as `temperature`.
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if [bool(self.base_url), bool(self.command), bool(self.preset)].count(True) != 1:
            raise MemtuiError("A model needs exactly one of `base_url`, `command` and `preset`")
        if self.preset and self.preset not in PRESETS:
            raise MemtuiError(f"No preset is called {self.preset!r}", f"Use {', '.join(PRESETS)}.")
        if self.base_url:
            self._check_endpoint()
        for key, least in _LEAST.items():
            if not getattr(self, key) >= least:
                raise MemtuiError(f"`{key}` must be at least {least}")

    def _check_endpoint(self) -> None:
        try:
            url = urlsplit(self.base_url)
            is_address = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            is_address = False
        if not is_address or re.search(r"[\s\x00-\x1f]", self.base_url):
            hint = "It looks like http://localhost:11434/v1."
            raise MemtuiError("`base_url` is not an http or https address", hint)
        if not self.name:
            raise MemtuiError("An endpoint needs the `name` of its model")
        if self.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", self.api_key_env):
            raise MemtuiError("`api_key_env` takes the name of a variable, not the key itself")

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "ModelSettings":
        """From the config's keys, or a form's. `command` may be one line, split as by a shell."""
        values = {key: _checked(key, value) for key, value in table.items()}
        return cls(**(_PRESET_DEFAULTS | values if values.get("preset") else values))

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_local(self) -> bool:
        """Whether the endpoint is on this machine. What a command does is not known."""
        return bool(_LOCAL_HOSTS.fullmatch(self.host))

    @property
    def arguments(self) -> tuple[str, ...]:
        if self.preset:
            return (*PRESETS[self.preset], *(("--model", self.name) if self.name else ()))
        return self.command

    @property
    def where(self) -> str:
        """Where a prompt goes, in words, without any password that the address holds."""
        if not self.base_url:
            return f"the command `{self.arguments[0]}`"
        url = urlsplit(self.base_url)
        return f"{self.name} at {url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"

    @property
    def title(self) -> str:
        """A short name, for where there is little room."""
        return self.name or self.preset or re.split(r"[/\\]", self.command[0])[-1]

    @property
    def destination(self) -> str:
        """Equal only for the same model at the same address, or the very same command."""
        return short_hash(self.where, *self.arguments, length=16)

    @property
    def answer_tokens(self) -> int:
        return min(self.context_tokens // 3, 16_000)

    @property
    def prompt_tokens(self) -> int:
        return self.context_tokens - self.answer_tokens


_DEFAULTS = vars(ModelSettings(preset="claude")) | {"preset": ""}


def _checked(key: str, value: Any) -> Any:
    if key not in _DEFAULTS:
        raise MemtuiError(f"Unknown model setting {key!r}", f"Known: {', '.join(_DEFAULTS)}.")
    if key == "command":
        try:
            words = _split(value) if isinstance(value, str) else value
        except ValueError as error:
            raise MemtuiError(f"`command` cannot be read: {error}") from None
        if not isinstance(words, list | tuple) or not all(isinstance(w, str) for w in words):
            raise MemtuiError("`command` must be a string or a list of strings")
        return tuple(words)
    kind = type(_DEFAULTS[key])
    if isinstance(value, bool) or not isinstance(value, int | float if key == "timeout" else kind):
        wanted = {str: "a string", int: "a number", dict: "a table"}[kind]
        raise MemtuiError(f"`{key}` must be {wanted}")
    return value.strip() if isinstance(value, str) else value


def _split(command: str) -> list[str]:
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # A backslash there parts the folders of a path.
    return list(words)


def available_models(config: Config) -> dict[str, ModelSettings]:
    """The config's models, and then each preset whose program is on the PATH, best first."""
    models = configured_models(config)
    taken = {*models, *(model.preset for model in models.values())}
    found = (name for name, words in PRESETS.items() if shutil.which(words[0]))
    return models | {n: ModelSettings.from_table({"preset": n}) for n in found if n not in taken}


def configured_models(config: Config) -> dict[str, ModelSettings]:
    """Every model by name. The `[model]` table's name is the empty string."""
    tables = {**({"": config.model} if config.model else {}), **config.models}
    return {name: _from_config(name, table) for name, table in tables.items()}


def _from_config(name: str, table: object) -> ModelSettings:
    try:
        if not isinstance(table, Mapping):
            raise MemtuiError("It must be a table")
        return ModelSettings.from_table(table)
    except MemtuiError as error:
        title = f"models.{name}" if name else "model"
        raise MemtuiError(f"{config_path()}: [{title}]: {error.message}", error.hint) from None


def choose_model(config: Config, name: str | None = None) -> ModelSettings | None:
    """The `[model]` table, if there is one, or else what `name` stands for.

    That is a `[models.NAME]` table, a preset, `default`, `none`, or another model at its endpoint.
    """
    if name == "none":
        return None
    if name and name in config.models:
        return _from_config(name, config.models[name])
    default = _from_config("", config.model) if config.model else None
    if not name or (default and name in (default.preset, "default")):
        return default
    if name in PRESETS:
        return ModelSettings.from_table({"preset": name})
    if default and not default.command:
        return replace(default, name=name)
    known = ", ".join([*config.models, *PRESETS])
    raise NotFoundError(
        f"No model is called {name!r}", f"Use {known}, or add [models.{name}] to {config_path()}."
    )


def save_model(model: ModelSettings, name: str = "") -> None:
    """Write `[model]` or `[models.NAME]`. The rest of the file, comments too, stays as it is."""
    import tomlkit

    load_config()  # A file that is broken, or from a newer memtui, is never overwritten.
    document: Any = tomlkit.parse(read_config_text())
    parent = document.setdefault("models", tomlkit.table(is_super_table=True)) if name else document
    table = parent.setdefault(name or "model", tomlkit.table())
    for key in (setting.name for setting in fields(model)):
        value = getattr(model, key)
        if key in table and _checked_or_none(key, table.unwrap()[key]) == value:
            continue
        if value != _DEFAULTS[key] or (key in _PRESET_DEFAULTS and model.preset):
            table[key] = list(value) if isinstance(value, tuple) else value
        elif key in table:
            del table[key]
    for key in [key for key in table if key not in _DEFAULTS]:
        del table[key]
    replace_file(config_path().resolve(), tomlkit.dumps(document).encode())


def _checked_or_none(key: str, value: Any) -> Any:
    try:
        return _checked(key, value)
    except MemtuiError:
        return None
