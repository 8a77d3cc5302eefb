"""The manual's generated pages are current, and its links lead somewhere.

`python -m tests.test_manual` writes those pages again.
"""

import re
from pathlib import Path

import pytest
import typer

from memtui.cli.commands import app
from memtui.tui.actions import ALWAYS, SCOPES, key_reference
from memtui.tui.pages.help import MANUAL

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "memtui/docs"
TABLE_START = "| Command | What it does |\n"
SHARED_FLAGS = ("--json", "--yes", "--dry-run", "--commit-pending", "--help")


def command_rows(group, words=""):
    for name, command in group.commands.items():
        usage = " ".join(filter(None, [words, name, *map(spelled, command.params)]))
        summary = " ".join(command.help.split("\n\n")[0].split())
        yield "| `{}` | {} |\n".format(*(cell.replace("|", "\\|") for cell in (usage, summary)))
        yield from command_rows(command, name) if hasattr(command, "commands") else ()


def spelled(parameter):
    choices = "|".join(getattr(parameter.type, "choices", ()))
    value = choices or parameter.metavar or parameter.name.upper()
    value = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    if parameter.param_type_name == "argument":
        return value if parameter.required else f"[{value}]"
    if parameter.opts[0] in SHARED_FLAGS:
        return ""
    usage = parameter.opts[0] + ("" if parameter.is_flag else f" {value}")
    return usage if parameter.required else f"[{usage}]"


def generated():
    introduction = (DOCS / "commands.md").read_text("utf-8").partition(TABLE_START)[0]
    rows = "".join(command_rows(typer.main.get_group(app)))
    commands = f"{introduction}{TABLE_START}|---|---|\n{rows}"
    return {"keys.md": key_reference(), "commands.md": commands}


def test_the_generated_pages_are_current():
    for name, text in generated().items():
        assert (DOCS / name).read_text("utf-8") == text, "Run: python -m tests.test_manual"


def test_the_help_and_the_readme_list_every_page():
    pages = {page.stem for page in DOCS.glob("*.md")}
    assert set(MANUAL) == pages
    assert set(re.findall(r"\(memtui/docs/(\w+)\.md", (ROOT / "README.md").read_text())) == pages


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda p: p.name
)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("scope", SCOPES)
def test_no_key_has_two_meanings_at_once(scope):
    keys = [key for name in {scope, *ALWAYS} for action in SCOPES[name] for key in action.keys]
    assert len(keys) == len(set(keys))


if __name__ == "__main__":
    for name, text in generated().items():
        (DOCS / name).write_text(text, "utf-8")
