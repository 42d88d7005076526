"""Reading the terminal app's screen, and scripted events for states that a replay never reaches."""

import asyncio
import math
import time

from msgspec.structs import replace
from textual.events import Paste

from gazeshot.inference import events
from gazeshot.stream.events import Fixation, FixationStart
from gazeshot.stream.quality import Quality
from gazeshot.stream.screen import Screen

SIZES = [(80, 24), (200, 50)]
LABELS = ["[bold]wren[/]", "ヒタキ科", "Ölçek $x$"]
SETUP = events.Setup("TX300", "gazeshot", Screen(), "default", "m.onnx", True, [], {"shuffled gaze": 41.0})
QUALITY = Quality(300.0, 1.2, 2.0, 3.4, 0, 0.04, 0.1)
HEALTH = events.Health("streaming", "TX300", 0.0, 0, 0, 0, 0.4, QUALITY, None, None, 0)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def shown(pilot, *texts, absent=()):
    """Wait until the screen shows all of `texts`, and return it."""
    deadline_s = time.monotonic() + 60
    while time.monotonic() < deadline_s:
        screen = screen_text(pilot.app)
        if all(text in screen for text in texts) and not any(text in screen for text in absent):
            return screen
        await asyncio.sleep(0.05)
    raise AssertionError(f"Waited for {texts} without {absent} on:\n{screen}")


class Scripted:
    """A connection that reports what a test feeds it, and keeps the commands."""

    def __init__(self, *first):
        self.sent = []
        self._waiting = asyncio.Queue()
        self.feed(*first)

    def feed(self, *fed):
        for event in fed:
            self._waiting.put_nowait(event)

    def send(self, command):
        self.sent.append(command)

    async def events(self):
        """None ends them."""
        while event := await self._waiting.get():
            yield event


def trial_events(number, paths=(None,), labels=LABELS):
    """One two-second trial of six fixations."""
    start_s, label, path = 2.0 * (number - 1), labels[number % len(labels)], paths[number % len(paths)]
    ranking = [events.Ranked(name, share) for name, share in zip(labels, (0.62, 0.27, 0.11), strict=False)]
    guess = events.Prediction("image", number, start_s, "a.png", label, labels[0], ranking, 71.0, 100 / 3)
    yield events.TrialStarted(number, start_s, f"birds/{number}.png", label, "o1", (660, 290, 600, 500), path)
    yield guess
    scanpath = []
    for index in range(6):
        onset_s, angle = start_s + index / 3, number + 2.4 * index
        x_px, y_px = 960 + 35 * (index + 1) * math.cos(angle), 540 + 30 * (index + 1) * math.sin(angle)
        yield FixationStart(onset_s, x_px, y_px, onset_s + 0.05)
        for step in range(10):
            time_s = onset_s + step / 30
            yield events.Trace([time_s], [x_px + step % 3], [y_px], [3.3 + 0.2 * math.sin(time_s * 2)])
        yield Fixation(onset_s, onset_s + 0.29, 0.29, x_px, y_px, 3.3, onset_s + 0.33)
        scanpath = [*scanpath, [(x_px - 660) / 600, (y_px - 290) / 500, 0.29, math.sin(angle), 2.0, 3.3]]
        accuracy = 82 - 49 * math.exp(-number / 9) + 3 * math.sin(number)
        yield events.Teaching(onset_s + 0.33, label, number, accuracy, 100 / 3, scanpath)
        yield replace(guess, mode="gaze", accuracy=44.0, ranking=ranking[::-1])
        yield replace(HEALTH, time_s=onset_s + 0.33, samples=600 * number)
    best = [
        events.RankedImage(f"birds/best{index}.png", labels[index // 5], paths[index % len(paths)])
        for index in range(6)
    ]
    yield events.Classes([events.TaughtClass(name, number // 3, 80.0, best) for name in labels])


async def answer(pilot, key, text):
    """Press a key that asks a question, and paste an answer over the suggestion."""
    await pilot.press(key)
    await shown(pilot, "enter accepts")
    pilot.app.post_message(Paste(text))
    await pilot.pause()
    await pilot.press("enter")
    await shown(pilot, absent=["enter accepts"])
