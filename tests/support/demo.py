"""A short simulated demo, prepared once for all tests."""

import functools
from dataclasses import replace

from gazeshot.inference.settings import PipelineSettings
from gazeshot.stream.trials.markers import TrialEnd, format_marker
from gazeshot.training.demo import prepare_demo
from gazeshot.training.zeroshot.opening import open_study


@functools.cache
def short_demo(trials=40):
    demo = prepare_demo(open_study("synthetic"))
    markers = demo.recording.markers[: 2 * trials]
    assert markers[-1].text == format_marker(TrialEnd())
    end = int(demo.recording.samples.time_s.searchsorted(markers[-1].time_s + 0.15))
    return replace(
        demo, recording=replace(demo.recording, samples=demo.recording.samples[:end], markers=markers)
    )


def demo_settings(**changes):
    demo = short_demo()
    settings = {"model": demo.model, "images": demo.gallery, "replay": demo.recording, "speed": None}
    return PipelineSettings(**{**settings, **changes})
