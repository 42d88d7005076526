"""What the live pipeline reports. Times count from the first sample; accuracies are percentages."""

from typing import Literal

from msgspec import Struct

from gazeshot.stream.events import GazeEvent, Status
from gazeshot.stream.quality import Quality
from gazeshot.stream.screen import Screen


class Setup(Struct, frozen=True, tag="setup"):
    """Sent whenever a stream is joined."""

    stream: str
    layout: str
    screen: Screen
    detector: str
    model: str | None
    simulated: bool
    notes: list[str]
    controls: dict[str, float]  # accuracies to draw beside chance


class ReplayState(Struct, frozen=True):
    paused: bool
    speed: float | None  # None is as fast as possible
    progress: float  # 0 to 1


class Health(Struct, frozen=True, tag="health"):
    """Sent a few times a second, whether or not samples come."""

    state: Literal["searching", "streaming", "stalled", "lost", "finished"]
    stream: str | None
    time_s: float
    samples: int
    samples_lost: int
    backlog: int  # samples that wait to be processed
    latency_ms: float | None  # the newest sample's age on arrival
    quality: Quality | None  # over the last few seconds
    recording: str | None  # the file that gaze is being stored in
    publishing: str | None  # the broker that gaze is being sent to
    events_dropped: int  # for consumers that fell behind
    replay: ReplayState | None = None  # only where this pipeline steers the replay
    prediction_p99_ms: float | None = None  # from the deciding sample's stamp, over the last 1,000


class Trace(Struct, frozen=True, tag="trace"):
    """Raw gaze, thinned for drawing. Sent only to consumers that ask for it."""

    time_s: list[float]
    x_px: list[float | None]
    y_px: list[float | None]
    pupil_mm: list[float | None]


class StreamChoice(Struct, frozen=True):
    name: str
    description: str


class Streams(Struct, frozen=True, tag="streams"):
    """The gaze streams on offer, in answer to `ListStreams`."""

    streams: list[StreamChoice]


class TrialStarted(Struct, frozen=True, tag="trial_start"):
    trial: int
    time_s: float
    image: str
    label: str | None
    observer: str
    rect_px: tuple[float, float, float, float]
    image_path: str | None = None


class TrialEnded(Struct, frozen=True, tag="trial_end"):
    trial: int
    time_s: float
    fixations: int
    discarded: bool


class Ranked(Struct, frozen=True):
    label: str
    confidence: float  # 0 to 1


class Prediction(Struct, frozen=True, tag="prediction"):
    """`image`: the trial's image, classified before its gaze or label is used.

    `gaze`: the class guessed from the scanpath alone, at each fixation. `ranking` holds the best classes,
    best first, and `accuracy` is over this mode's labelled trials so far.
    """

    mode: Literal["image", "gaze"]
    trial: int
    time_s: float
    image: str
    label: str | None
    predicted: str
    ranking: list[Ranked]
    accuracy: float | None
    chance: float
    few_shot: Ranked | None = None  # if asked for: from gaze together with the images shown so far


class Teaching(Struct, frozen=True, tag="teaching"):
    """A class's embedding changed, and every image of the unseen classes was scored again."""

    time_s: float
    label: str
    trials: int  # taught so far, over all classes
    accuracy: float | None  # mean per-class top-1 over those images
    chance: float
    scanpath: list[list[float]] = []  # the open trial's gaze features so far: a row a fixation


class RankedImage(Struct, frozen=True):
    image: str
    label: str | None
    path: str | None


class TaughtClass(Struct, frozen=True):
    label: str
    trials: int
    accuracy: float | None
    best_images: list[RankedImage]


class Classes(Struct, frozen=True, tag="classes"):
    """The candidate classes. Sent with `Health` when they have changed."""

    classes: list[TaughtClass]


class Summary(Struct, frozen=True, tag="summary", omit_defaults=True):
    """The last event. Accuracies appear where labels are known."""

    samples: int
    samples_lost: int
    fixations: int
    predictions: int
    trials: int
    simulated: bool
    events_dropped: int
    accuracy: float | None = None
    chance: float | None = None
    image_accuracy: float | None = None
    gaze_accuracy: float | None = None
    few_shot_accuracy: float | None = None


Event = (
    GazeEvent
    | Status
    | Setup
    | Health
    | Trace
    | Streams
    | TrialStarted
    | TrialEnded
    | Prediction
    | Teaching
    | Classes
    | Summary
)
