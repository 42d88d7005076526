"""An observer's sessions in a study's folder: their files, their log, and the trials already recorded."""

import itertools
import os
import re
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path

import msgspec

from gazeshot.lab.settings import Procedure
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Screen

LOG_FORMAT_VERSION = 1
_PSEUDONYM = r"\w[\w-]{0,31}"


class Sessions:
    """Session 2 of p01 is `recordings/p01-002.xdf` and `sessions/p01-002.jsonl`."""

    def __init__(self, folder: Path, observer: str | None) -> None:
        paths = [*folder.glob("recordings/*.xdf"), *folder.glob("sessions/*.jsonl")]
        named = [(path, match) for path in paths if (match := re.fullmatch(r"(.+)-(\d{3,})", path.stem))]
        known = {match[1].casefold(): match[1] for _, match in named}
        latest = max(named, key=lambda pair: pair[0].stat().st_mtime, default=None)
        self.latest_observer = latest[1][1] if latest else None
        if observer is None:
            observer = next(name for n in itertools.count(1) if (name := f"p{n:02}") not in known)
        elif not re.fullmatch(_PSEUDONYM, observer):
            raise GazeshotError(
                f"The pseudonym {observer[:40]!r} cannot name a file. Use up to 32 letters, digits, - and _, "
                "such as p01, and not the person's name."
            )
        # P01 and p01 are one file on Windows, so they are one observer everywhere.
        self.observer = known.get(observer.casefold(), observer)
        own = {path: int(match[2]) for path, match in named if match[1] == self.observer}
        self._earlier = sorted(path for path in own if path.suffix == ".xdf")
        name = f"{self.observer}-{max(own.values(), default=0) + 1:03}"
        self.recording = folder / "recordings" / f"{name}.xdf"
        self.log = folder / "sessions" / f"{name}.jsonl"

    def images_done(self, say: Callable[[str], object]) -> set[str]:
        """The recordings decide, not the log: after a crash, it may name a trial whose gaze was not saved."""
        done: set[str] = set()
        for path in self._earlier:
            # Numba is slow to load, and a new observer's operator is waiting for the question of consent.
            from gazeshot.stream.fixations.methods import detector_settings
            from gazeshot.stream.formats.read import read_recording
            from gazeshot.stream.trials.offline import trials_of

            try:
                done |= {trial.image for trial in trials_of(read_recording(path), detector_settings(None))}
            except GazeshotError as error:
                say(f"The trials of {path.name} will be shown again. {error}")
        return done

    def begin(self, screen: Screen, procedure: Procedure) -> "SessionLog":
        """Call this only once consent is confirmed."""
        for path in (self.recording, self.log):
            path.parent.mkdir(exist_ok=True)
        log = SessionLog(self.log)
        log.write(
            "session",
            format_version=LOG_FORMAT_VERSION,
            observer=self.observer,
            started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            consent_confirmed=True,
            screen=screen,
            procedure=procedure,
        )
        return log


class SessionLog:
    """JSON Lines that only their owner can read. Each is written at once, so a crash loses none."""

    def __init__(self, path: Path) -> None:
        self._file = open(path, "xb", 0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115

    def write(self, kind: str, **fields: object) -> None:
        self._file.write(msgspec.json.encode({"type": kind, **fields}) + b"\n")

    def close(self) -> None:
        self._file.close()
