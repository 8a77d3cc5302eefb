"""Work that runs off the screen's thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from memtui.errors import CancelledError

T = TypeVar("T")


@dataclass(eq=False)
class Job:
    """Long work. The worker writes its progress here, and the screen reads it."""

    title: str
    done: int = 0
    total: int = 0
    step: str = ""
    is_cancelled: bool = False

    def report(self, done: int, total: int) -> None:
        self.describe(self.step)
        self.done, self.total = done, total

    def describe(self, step: str) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.step = step


class Jobs:
    def __init__(self) -> None:
        self._in_order = ThreadPoolExecutor(1, "memtui")
        self.running: list[Job] = []

    def in_order(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Reads and writes, one at a time. Once asked for, they finish even if the app quits."""
        return asyncio.shield(asyncio.wrap_future(self._in_order.submit(work)))

    async def long(self, title: str, work: Callable[[Job], T]) -> T:
        job = Job(title)
        self.running.append(job)
        try:
            return await asyncio.to_thread(work, job)
        finally:
            job.is_cancelled = True
            self.running.remove(job)

    def cancel_newest(self) -> Job | None:
        job = next((job for job in reversed(self.running) if not job.is_cancelled), None)
        if job:
            job.is_cancelled = True
        return job

    def finish(self) -> None:
        """Stop long work, and wait until every verdict and write is on disk."""
        while self.cancel_newest():
            pass
        self._in_order.shutdown()
