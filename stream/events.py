"""What is reported about a gaze stream. Each event is a JSON object with a `type`; unknowns are null."""

from typing import Literal

from msgspec import Struct


class FixationStart(Struct, frozen=True, tag="fixation_start"):
    """A fixation is under way. `onset_s` is when it began, `detected_s` when that became known."""

    onset_s: float
    x_px: float
    y_px: float
    detected_s: float


class Fixation(Struct, frozen=True, tag="fixation"):
    """A finished fixation. `detected_s` is the time of the sample at which its end was reported."""

    onset_s: float
    offset_s: float
    duration_s: float
    x_px: float
    y_px: float
    pupil_mm: float | None
    detected_s: float


class Saccade(Struct, frozen=True, tag="saccade"):
    """The move between two fixations, with no lost tracking between them."""

    onset_s: float
    offset_s: float
    amplitude_deg: float
    detected_s: float


class TrackingLost(Struct, frozen=True, tag="tracking_lost"):
    """No eye has been seen since `onset_s`: a blink, a turned head or a gap in the samples."""

    onset_s: float
    detected_s: float


GazeEvent = FixationStart | Fixation | Saccade | TrackingLost
Level = Literal["info", "warning", "error"]


class Status(Struct, frozen=True, tag="status"):
    """A change of state. `code` is for programs; `message` tells a person what happened and what to do."""

    code: str
    level: Level
    message: str
