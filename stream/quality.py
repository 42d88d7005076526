"""Data quality."""

from msgspec import Struct


class Quality(Struct, frozen=True):
    """Data quality over a span of samples. Losses are the percentage of its time without gaze."""

    rate_hz: float | None
    loss_percent: float
    left_loss_percent: float
    right_loss_percent: float
    gaps: int
    rms_deg: float | None
    sd_deg: float | None
