"""The per-sample work on one joined stream: record, decode, detect, and hand over."""

import math
import time

from gazeshot.stream.events import GazeEvent, Status
from gazeshot.stream.layouts.layout import Layout
from gazeshot.stream.lsl.inlet import Inlet
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.messages import Batch, Message
from gazeshot.stream.lsl.tap import Tap
from gazeshot.stream.mailbox import Mailbox
from gazeshot.stream.samples import Samples
from gazeshot.stream.timeline import Timeline

# Waking the event loop costs more than a sample's own work, so samples with no event wait this long.
_BATCH_S = 0.05


class Acquisition:
    def __init__(
        self,
        inlet: Inlet,
        layout: Layout,
        timeline: Timeline,
        tap: Tap,
        mailbox: Mailbox[Message],
        paced: bool,
    ) -> None:
        """`paced` is whether the stamps keep up with the wall clock, as a replay's need not."""
        self.inlet = inlet
        self.received = 0
        self.dropped = 0
        self.latency_ms: float | None = None
        self.heard_s = time.monotonic()
        self._layout = layout
        self._timeline = timeline
        self._tap = tap
        self._mailbox = mailbox
        self._paced = paced
        self._chunks: list[Samples] = []
        self._held = 0
        self._due_s = 0.0
        self._overflowing = False

    def pull(self, timeout_s: float = _BATCH_S) -> bool:
        """Take in what has arrived. False if nothing has."""
        pulled = self.inlet.pull(timeout_s)
        now_s = time.monotonic()
        events: list[GazeEvent | Status] = []
        if pulled is not None:
            values, stamps_s = pulled
            if now_s >= self._due_s:
                age_s = clock_s() - float(stamps_s[-1]) - self.inlet.offset_s
                # A replay's stamps are on the clock only until it is paused or changes speed.
                self.latency_ms = 1000 * age_s if self._paced or 0 <= age_s < _BATCH_S else None
            decoded = self._layout.decode(values, stamps_s)
            self._tap.samples(self.inlet, values, stamps_s)
            # After a backlog or a restart, the wait says nothing about the stamps.
            timely = self._paced and self.received and not self._overflowing
            samples, events = self._timeline.push(decoded, now_s - self.heard_s if timely else math.inf)
            self._chunks.append(samples)
            self._held += len(stamps_s)
            self.received += len(stamps_s)
            self.heard_s = now_s
        if events or now_s >= self._due_s:
            self._hand_over(events)
        if now_s >= self._due_s:
            self._due_s = now_s + _BATCH_S
            self._tap.keep_clock(self.inlet)
        return pulled is not None

    def end_fixation(self) -> None:
        self._hand_over(self._timeline.flush())

    def _hand_over(self, events: list[GazeEvent | Status]) -> None:
        if not self._held and not events:
            return
        batch = self._batch(events)
        delivered = self._mailbox.put(batch, batch.samples)
        if not delivered:
            self.dropped += batch.samples
            # What was found still arrives once, so that no fixation is left open across the hole.
            ending = events + self._timeline.flush()
            if not self._overflowing:
                self._mailbox.put(self._batch(ending), 0)
        overflowing = not delivered or self.inlet.overflowing
        if overflowing and not self._overflowing:
            message = "Samples come faster than they are processed, and some are lost. Close other programs."
            self._mailbox.put(Status("overflow", "error", message), 0)
        elif self._overflowing and not overflowing:
            self._mailbox.put(Status("recovered", "info", "Processing has caught up with the stream."), 0)
        self._overflowing = overflowing

    def _batch(self, events: list[GazeEvent | Status]) -> Batch:
        clock = self._timeline.clock
        batch = Batch(self._chunks, events, self._held, clock.latest_s, clock.origin_s + self.inlet.offset_s)
        self._chunks, self._held = [], 0
        return batch
