"""Tells a run in progress from one whose process has died.

The process holds a lock on a file in the run's folder, which the system frees however the process ends.
"""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

_LOCK = "running.lock"
_held: dict[Path, BaseFileLock] = {}


def mark_running(folder: Path, running: bool) -> None:
    if running and folder not in _held:
        _held[folder] = FileLock(folder / _LOCK, thread_local=False)
        _held[folder].acquire()
    elif not running and folder in _held:
        _held.pop(folder).release()


def is_running(folder: Path) -> bool:
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # another user's folder: there is no telling, so the stored state stands
        return True
