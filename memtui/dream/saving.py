"""Files of memtui's own, written whole or not at all."""

import os
import shutil
import tempfile
from pathlib import Path

from memtui.errors import MemtuiError


def replace_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise MemtuiError(f"Cannot write {path}: {error.strerror}") from None
