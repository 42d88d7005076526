"""Tests that need public data or an extra skip with a reason without it, and fail instead in CI."""

import os
from importlib.util import find_spec

import pytest


def skip_outside_ci(reason):
    if os.environ.get("GAZESHOT_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def need_module(name):
    if find_spec(name) is None:
        skip_outside_ci(f"{name} is not installed")
