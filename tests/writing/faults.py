"""Hooks, child processes and an agent, for tests that make a write go wrong."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager

from memtui.discovery.locate import open_store
from memtui.storage import holding
from memtui.writing.writer import write

_AGENT = """
import os, subprocess, sys
name, stop = sys.argv[1:]
count = 0
while not os.path.exists(stop):
    with open(name, "a") as file:
        file.write(f"- agent line {count}\\n")
    count += 1
    subprocess.run(["git", "commit", "-qam", "agent"], capture_output=True)
print(count)
"""


def hook(repo, name, script):
    path = repo.path / ".git/hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def write_files(repo, files, **options):
    return write(open_store(repo.path), "edit", "Change some files", lambda now: files, **options)


def start_child(work):
    """Run `work` in a copy of this process, which has everything imported already."""
    if child := os.fork():
        return child
    try:
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def wait(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def run_to_the_last_process(work):
    """The status of a child that does `work`, once every process that it started has ended too."""
    ended, alive = os.pipe()
    start = subprocess.Popen.__init__

    def start_holding_the_pipe(*arguments, pass_fds=(), **options):
        start(*arguments, pass_fds=(*pass_fds, alive), **options)

    def child():
        subprocess.Popen.__init__ = start_holding_the_pipe
        work()

    status = wait(start_child(child))
    os.close(alive)
    with open(ended, "rb") as pipe:
        pipe.read()
    return status


def in_child(work):
    """What `work` returns, in a process that may keep the hooks that it adds."""
    with tempfile.TemporaryFile(buffering=0) as answer:
        assert wait(start_child(lambda: answer.write(pickle.dumps(work())))) == 0
        answer.seek(0)
        return pickle.load(answer)


def each_step(act):
    """Call `act` before every change to the disk and every new process, other than its own."""
    acting = threading.Lock()

    def watch(event, arguments):
        if event in ("os.rename", "os.remove", "subprocess.Popen") and acting.acquire(False):
            try:
                act(event, str(arguments))
            finally:
                acting.release()

    sys.addaudithook(watch)


def at_step(is_chosen, act):
    """Call `act` once, before the first step that is chosen."""
    waiting = [act]
    each_step(lambda *step: waiting and is_chosen(*step) and waiting.pop()())


def wait_for_git(folder):
    """That of a killed process may still be running; a person would be slower than this."""
    for lock in folder.rglob("write.lock"):
        with holding(lock, 60, "git did not end"):
            pass


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def crash(work, is_chosen):
    """Whether `work` got far enough to be killed."""

    def doomed():
        at_step(is_chosen, die)
        work()

    status = wait(start_child(doomed))
    assert status in (0, -signal.SIGKILL)
    return status != 0


@contextmanager
def busy_agent(repo, name):
    """Append to a file and commit, flat out. Gives a list that ends up with the lines written."""
    stop, lines = repo.path / ".git/stop-agent", []
    command = [sys.executable, "-c", _AGENT, name, stop]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) as agent:
        try:
            yield lines
        finally:
            stop.touch()
            lines += [f"- agent line {n}" for n in range(int(agent.communicate()[0]))]
