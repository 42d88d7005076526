"""How a replay describes itself, so that its reader can pair its markers and account for every sample."""

from xml.etree import ElementTree

REPLAY_PREFIX = "gazeshot-replay-"
SAMPLE_COUNT_TAG = "replay_samples"
END_MARKER = '{"event":"replay_end"}'


def markers_source_id(gaze_source_id: str) -> str:
    return f"{gaze_source_id}-markers"


def declared_samples(xml: str) -> int | None:
    """How many samples a replay will send; None for any other stream."""
    text = ElementTree.fromstring(xml).findtext(f"desc/acquisition/{SAMPLE_COUNT_TAG}", "")
    return int(text) if text.isdecimal() else None
