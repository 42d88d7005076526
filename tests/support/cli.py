"""The command line, run as a user runs it."""

import os
import subprocess
import sys

GAZESHOT = [sys.executable, "-m", "gazeshot"]


def run_cli(*arguments, expect=0, env=None, timeout=240, **options):
    done = subprocess.run(
        [*GAZESHOT, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=timeout,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stderr
    return done
