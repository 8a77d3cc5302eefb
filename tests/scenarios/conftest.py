import asyncio
import inspect
from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from memtui import Memory
from memtui.demo.build import build_demo

SCREENSHOTS = Path(__file__).parents[2] / "screenshots"


def pytest_pyfunc_call(pyfuncitem):
    """Scenarios are coroutines."""
    if inspect.iscoroutinefunction(pyfuncitem.obj):
        names = inspect.signature(pyfuncitem.obj).parameters
        asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
        return True
    return None


@pytest.fixture
def demo(home, prepared):
    """As on a second start, with what was worked out in the cache. `repo` starts cold."""

    def build(path):
        with Memory(build_demo(path)) as memory:
            memory.pinned().week()
        return path

    repo = prepared("demo", build, home / "larkspur")
    repo.git("remote", "set-url", "origin", str(repo.path / ".git/demo-remote"))
    return repo


class Screenshots(SVGImageExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(SCREENSHOTS)

    @classmethod
    def get_snapshot_name(cls, *, test_location, index=0):
        return index


@pytest.fixture
def screenshot(snapshot):
    """Compare the screen with screenshots/NAME.svg. `--snapshot-update` writes that file."""

    def compare(driver, name):
        assert driver.app.export_screenshot() == snapshot(name=name, extension_class=Screenshots)

    return compare
