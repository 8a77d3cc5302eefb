"""One memory on disk: its repository, layout and settings, and snapshots of it."""

import hashlib
import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

from memtui.config import SHARED_FILE, Config, load_config
from memtui.errors import GitError, MemtuiError
from memtui.git.filters import Filters
from memtui.git.renames import files_at
from memtui.git.repository import Repository
from memtui.git.version import require_git
from memtui.history import plain
from memtui.history.cache import Cache
from memtui.history.folder import DiskFolder
from memtui.notes.document import MAX_FILE_BYTES, Document, Parsed
from memtui.notes.layout import FileWrite, Layout, Objection
from memtui.notes.snapshot import Files, Snapshot
from memtui.notes.text import short_hash

T = TypeVar("T")
# A file can change twice within one tick of its clock, so a recent one is always read again.
SETTLED_SECONDS = 2.0
_USUAL_BYTES = 65_536


class Unreadable(Document):
    """A file that is there but would not open. It is skipped, and never written."""

    def __init__(self, path: str, cause: str | None, blob: str) -> None:
        super().__init__(path, b"", blob)
        self._reason = f"it cannot be read ({cause})"

    @property
    def skipped(self) -> str:
        return self._reason


class _KeptDocument(Document):
    """A file of the work tree, which is parsed once for all processes."""

    def __init__(self, path: str, data: bytes, blob: str, separator: str, cache: Cache) -> None:
        super().__init__(path, data, blob, separator)
        self._cache = cache

    def _read(self) -> Parsed:
        key = f"{self.blob} {self.separator}"
        return self._cache.value("blocks", key, super()._read, self.path)


class Store:
    def __init__(self, repository: Repository, layout: Layout, config: Config) -> None:
        self.repository = repository
        self.layout = layout
        self.config = config
        self.root: Path = repository.root
        require_git()
        self.filters = Filters(repository)
        self.cache = Cache(self.root)
        self.committed = lru_cache(maxsize=512)(self._read_committed)
        self._tree = lru_cache(maxsize=1)(repository.tree)
        self._on_disk: dict[str, tuple[object, Document]] = {}
        self._scanning = threading.Lock()
        self._shared_stamp: object = None
        self._stamped: tuple[object, str] = (None, "")

    def document(self, path: str, blob: str) -> Document:
        _, current = self._on_disk.get(path, (None, None))
        return current if current and current.blob == blob else self.committed(path, blob)

    def _read_committed(self, path: str, blob: str) -> Document:
        return self.layout.document(path, self.filters.read(path, blob), blob)

    def per_file(
        self,
        snapshot: Snapshot,
        work_out: Callable[[Snapshot, str], T],
        paths: Iterable[str] | None = None,
    ) -> dict[str, T]:
        """By path, `work_out` of each memory file. One that is unchanged is not parsed again.

        It is kept under the function's name, so it may depend only on that file and the settings.
        """
        paths = snapshot.paths if paths is None else list(paths)
        kind = f"{work_out.__module__}.{work_out.__qualname__}"
        settings = self.settings_stamp(snapshot)
        blobs = {path: blob for path in paths if isinstance(blob := snapshot.files.get(path), str)}

        def was_read(path: str) -> bool:
            return not isinstance(snapshot.document(path), Unreadable)

        keys = {path: f"{settings} {blob}" for path, blob in blobs.items()}
        kept = self.cache.values(kind, keys, lambda path: work_out(snapshot, path), was_read)
        return {path: kept[path] if path in kept else work_out(snapshot, path) for path in paths}

    def settings_stamp(self, snapshot: Snapshot) -> str:
        """Changes with whatever, apart from a file's bytes, decides how it is read."""
        known, stamp = self._stamped
        if known != (own := (snapshot, self.config)):
            layout = [getattr(v, "__qualname__", v) for v in vars(snapshot.layout).values()]
            stamp = short_hash(layout, self.config, self.filters.stamp(snapshot.paths), length=16)
            self._stamped = own, stamp
        return stamp

    def at(self, commit: str | None) -> Snapshot:
        """The memory at a commit. None is the time before the first one."""
        return self.of_blobs(files_at(self.repository, commit) if commit else {}, commit)

    def of_blobs(self, files: Mapping[str, str], commit: str | None = None) -> Snapshot:
        """The memory that these blobs make, by path."""
        self.filters.expect(files)
        return Snapshot(self.layout, files, lambda path: self.document(path, files[path]), commit)

    def stamped(self, snapshot: Snapshot, files: Files) -> Snapshot:
        """As `snapshot.with_files`, but stamped by blob, so that its history can be traced."""
        read = self.layout.document
        new = {p: read(p, d, self._blob_name(d)) for p, d in files.items() if d is not None}
        stamps = {path: stamp for path, stamp in snapshot.files.items() if path not in files}
        stamps |= {path: document.blob for path, document in new.items()}
        return Snapshot(self.layout, stamps, lambda path: new.get(path) or snapshot.document(path))

    def recorded(self) -> Mapping[str, str]:
        """Path → blob at HEAD."""
        head = self.repository.head()
        return self._tree(head) if head else {}

    def work_tree(self) -> Snapshot:
        """The memory as it is on disk now. Memory files are read at once, and stamped by blob.

        What a sparse checkout leaves out is still part of the memory, and is read from git.
        """
        files: dict[str, object] = {}
        documents: dict[str, Document] = {}
        left_out: dict[str, str] = {}
        is_inside = lru_cache(None)(self._is_inside)
        with self._scanning:
            for path, blob in self._listing().items():
                try:
                    status = os.lstat(f"{self.root}/{path}")
                    # A symlink may lead anywhere, so it is never followed.
                    if not stat.S_ISREG(status.st_mode) or not is_inside(path.rpartition("/")[0]):
                        continue
                    stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
                    if self.layout.holds(path):
                        documents[path] = self._current(path, stamp, status.st_mtime)
                    files[path] = stamp
                except (FileNotFoundError, NotADirectoryError):
                    left_out |= {path: blob} if blob else {}
                except OSError as error:
                    documents[path] = self._unreadable(path, error.strerror)
        files |= {path: document.blob for path, document in documents.items()} | left_out
        self.filters.expect(left_out)
        if (shared := files.get(SHARED_FILE)) != self._shared_stamp:
            self._shared_stamp = shared
            self._heed_reference()

        def load(path: str) -> Document:
            if path in left_out:
                return self._left_out(path, left_out[path])
            return documents.get(path) or self._other(path)

        return Snapshot(self.layout, files, load)

    def _heed_reference(self) -> None:
        """A mark takes effect at once. While the file cannot be read, the last marks stand."""
        with self._scanning, suppress(MemtuiError):
            marks, known = load_config(self.root).reference, self.layout.reference
            if marks != self.config.reference:
                own = known[: len(known) - len(self.config.reference)]
                self.layout = replace(self.layout, reference=own + marks)
                self.config = replace(self.config, reference=marks)

    def _left_out(self, path: str, blob: str) -> Document:
        try:
            return self.committed(path, blob)
        except GitError as error:
            return self._unreadable(path, error.message)

    def _unreadable(self, path: str, cause: str | None) -> Document:
        return Unreadable(path, cause, self._blob_name(b"\0unreadable"))

    @staticmethod
    def is_whole(document: Document) -> bool:
        """Whether a document of the work tree holds all of its file's bytes."""
        return not isinstance(document, Unreadable) and len(document.data) <= MAX_FILE_BYTES

    def _listing(self) -> dict[str, str]:
        if not self.repository.plain:
            return self.repository.work_files()
        # The last snapshot's files are looked for too: one in a closed folder is not gone.
        return dict.fromkeys(chain(plain.walk(self.root, self.layout), self.recorded()), "")

    def _is_inside(self, folder: str) -> bool:
        return (self.root / folder).resolve() == self.root / folder

    def _other(self, path: str) -> Document:
        try:
            return Document(path, (self.root / path).read_bytes())
        except OSError as error:
            raise MemtuiError(f"Cannot read {path}: {error.strerror}") from None

    def objections(self, snapshot: Snapshot, files: Files) -> list[Objection]:
        """What the layout has against writing `files` over `snapshot`."""
        rewrites = {
            path: FileWrite(
                snapshot.document(path) if path in snapshot.files else None,
                None if data is None else self.layout.document(path, data),
            )
            for path, data in files.items()
        }
        if not rewrites:
            return []
        documents = filter(None, (before for before, _ in rewrites.values()))
        unread = [d for d in documents if self.layout.holds(d.path) and not self.is_whole(d)]
        rebuilt = "{} is generated from the notes, so this change will be overwritten."
        return [
            *(Objection(f"{d.path} is left alone: {d.skipped}.", refuses=True) for d in unread),
            *(Objection(rebuilt.format(path)) for path in files if self.layout.is_generated(path)),
            *self.layout.objections(DiskFolder(self.root, self.repository), rewrites),
        ]

    def _current(self, path: str, stamp: object, modified: float) -> Document:
        known_stamp, document = self._on_disk.get(path, (None, None))
        if document is None or known_stamp != stamp:
            is_settled = time.time() - modified > SETTLED_SECONDS
            with open(f"{self.root}/{path}", "rb") as file:
                # To ask for the limit at once would allocate that much for every file.
                data = file.read(_USUAL_BYTES)
                if len(data) == _USUAL_BYTES:
                    data += file.read(MAX_FILE_BYTES + 1 - _USUAL_BYTES)
            if document is None or document.data != data:
                separator = self.layout.separators.get(path, "")
                document = _KeptDocument(path, data, self._blob_name(data), separator, self.cache)
            self._on_disk[path] = (stamp if is_settled else None, document)
        return document

    def _blob_name(self, data: bytes) -> str:
        return self._hash(b"blob %d\0%s" % (len(data), data)).hexdigest()

    @cached_property
    def _hash(self) -> "Callable[[bytes], hashlib._Hash]":
        return hashlib.sha256 if self.repository.hash_name() == "sha256" else hashlib.sha1
