import math

import pytest


@pytest.fixture
def patient(monkeypatch):
    """A scripted pipeline reports once, and must not count as silent however slowly the test runs."""
    monkeypatch.setattr("gazeshot.tui.live.state.SILENT_AFTER_S", math.inf)
