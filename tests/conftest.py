import gc
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from memtui import Memory
from memtui.config import cache_folder
from memtui.history.cache import cache_path
from memtui.storage import private_folder
from tests.repos import NOW, Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# All that tests take from the environment. It is short, since each git that starts gets a copy.
INHERITED = (
    "MEMTUI_CORPUS",
    "MEMTUI_PROMISE",
    "TMPDIR",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "SYSTEMROOT",
)
INHERITED_PREFIXES = ("PYTEST_", "TEXTUAL_SNAPSHOT_")
PATH = os.pathsep.join([os.path.dirname(shutil.which("git") or ""), os.defpath])
RAM_DISK = "/dev/shm"


def pytest_configure():
    # By default the collector goes through the same live objects for a tenth of the run.
    gc.set_threshold(50_000, 10, 20)
    if "TMPDIR" not in os.environ and os.access(RAM_DISK, os.W_OK):
        disk = os.statvfs(RAM_DISK)
        # A container's is often small, or may not hold programs, which hooks are.
        if disk.f_bavail * disk.f_frsize > 2**31 and not disk.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", RAM_DISK)


def pytest_sessionfinish():
    """Pytest and Python would search all that is left for garbage, six times over."""
    gc.freeze()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests often wait for git or the screen."""
    return min((os.cpu_count() or 1) + 1, 8)


def isolate(patch, home):
    """Give the code under test its own HOME, git config, time zone and clock."""
    for name in list(os.environ):
        if name not in INHERITED and not name.startswith(INHERITED_PREFIXES):
            patch.delenv(name)
    patch.setenv("PATH", PATH)
    (home / ".gitconfig").write_text(
        "[user]\nname = Reviewer\nemail = reviewer@example.com\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    # Git starts the merge driver as a new process, which must be the code under test.
    patch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    patch.setenv("HOME", str(home))
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("TZ", "UTC")
    patch.setenv("MEMTUI_NOW", NOW)
    patch.setenv("GIT_AUTHOR_DATE", NOW)
    patch.setenv("GIT_COMMITTER_DATE", NOW)
    patch.chdir(home)
    time.tzset()


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Fixtures that outlive one test are isolated too."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("session-home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    # Pytest's `mktemp` lists all the folders that it has made, each time.
    folder = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    isolate(monkeypatch, folder)
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "memory-repo")


@pytest.fixture
def configure(home):
    """Write the user's config file."""

    def write(text):
        path = home / ".config/memtui/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ.get("MEMTUI_CORPUS", "/missing"))
    if not (folder / "aeon.bundle").exists():
        pytest.skip("MEMTUI_CORPUS does not name the corpus folder")
    return folder


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, worker_id):
    """Copy a memory, with its cache, that `build(path)` makes once for all the workers.

    `build` returns the memory's root, which may lie below `path`.
    """
    own = tmp_path_factory.getbasetemp()
    shared = (own if worker_id == "master" else own.parent) / "prepared"
    shared.mkdir(exist_ok=True)

    def copy(name, build, path):
        home, original, ready = shared / name, shared / name / "memory", shared / f"{name}.ready"
        with FileLock(shared / f"{name}.lock"), pytest.MonkeyPatch.context() as patch:
            home.mkdir(exist_ok=True)
            if ready.exists():
                patch.setenv("HOME", str(home))
            else:
                shutil.rmtree(original, ignore_errors=True)
                isolate(patch, home)
                ready.write_text(str(build(original).relative_to(original)))
            root = ready.read_text()
            kept = list(cache_folder().glob(cache_path(original / root, "*").name))
        shutil.copytree(original, path, dirs_exist_ok=True)
        Repo(path).git("update-index", "-q", "--refresh")
        private_folder(cache_folder())
        for file in kept:
            shutil.copy(file, cache_path(path / root, file.name.partition(".")[2]))
        return Repo(path)

    return copy


@pytest.fixture(scope="session")
def clone_corpus(corpus, prepared, tmp_path_factory):
    """Make a fresh clone of `aeon` or `catalyst`, whose history has been read."""

    def clone(name):
        def build(path):
            subprocess.run(["git", "clone", "-q", corpus / f"{name}.bundle", path], check=True)
            with Memory(path) as memory:
                memory.load_history()
            return memory.root

        return prepared(name, build, tmp_path_factory.mktemp(name))

    return clone


def with_history(repo):
    memory = repo.open().pinned()
    memory.load_history()
    return memory


@pytest.fixture(scope="session")
def aeon(clone_corpus):
    """Shared and pinned: for reading only."""
    return with_history(clone_corpus("aeon"))


@pytest.fixture(scope="session")
def catalyst(clone_corpus):
    """Shared and pinned: for reading only."""
    return with_history(clone_corpus("catalyst"))


@pytest.fixture(
    params=[pytest.param(0.05, id="share"), pytest.param(1, id="full", marks=pytest.mark.soak)]
)
def scaled(request):
    """Scale a count of kills, keys, races or cases: a twentieth by default, all under `-m soak`."""
    return lambda count: max(int(count * request.param), 1)
