"""Real exports, as their makers' software wrote them."""

import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.quality import measure_quality
from gazeshot.stream.trials.markers import TrialStart, parse_marker


@pytest.mark.parametrize(
    ("name", "count", "rate_hz", "first_right_px", "screen"),
    [
        ("prolab_300hz_normal.tsv", 4860, 300, (783, 314), (1920, 528, 562)),
        ("prolab_120hz_strict_average.tsv", 4910, 120, (np.nan, np.nan), (1920, 528, 570)),
        ("studio_legacy_50hz.tsv", 1231, 50, (661.78, 277.18), (1280, 509, 622)),
        ("sdk_dict_dump_4c_90hz.csv", 453, 90, (264.10, 687.47), (1920, 597, 624)),
        ("tx300_analytics_sdk_300hz.tsv", 1206, 300, (902.21, 499.93), (1920, 514, 604)),
        ("lsl_tobiipro_fork_60hz.csv.gz", 27549, 60, (1013.03, 517.74), (1920, 509, 650)),
        ("spectrum_validation_600hz.tsv", 12959, 600, (989.09, 736.30), (1920, 509, 650)),
        ("eyelink_binocular.asc", 368, 1000, (960.5, 538.8), (1920, 509, 650)),
    ],
)
def test_every_format_opens_as_it_is(data_dir, name, count, rate_hz, first_right_px, screen):
    recording = read_recording(data_dir / "formats" / name)
    assert len(recording.samples) == count
    assert measure_quality(recording.samples, recording.screen).rate_hz == pytest.approx(rate_hz, rel=0.005)
    np.testing.assert_allclose(recording.samples.values[0, 4:6], first_right_px, atol=0.01)
    assert (recording.screen.width_px, recording.screen.width_mm, recording.screen.distance_mm) == screen


def test_studio_shows_an_image(data_dir):
    markers = read_recording(data_dir / "formats" / "studio_legacy_50hz.tsv").markers
    assert parse_marker(markers[-2].text) == TrialStart("SMI Label.bmp", rect_px=(465, 369, 351, 287))
    assert markers[-1].time_s - markers[-2].time_s == pytest.approx(4.939, abs=0.002)


def test_every_hooge_trial_opens_as_it_is(data_dir):
    paths = list((data_dir / "hooge" / "ETdata").iterdir())
    assert paths
    for path in paths:
        expected = np.loadtxt(path, skiprows=1)[:, :3] / (1000, 1, 1)
        np.testing.assert_array_equal(read_recording(path).samples.values[:, :3], expected)


@pytest.mark.parametrize("name", ["xdf_minimal.xdf", "xdf_clock_resets.xdf", "xdf_empty_streams.xdf"])
def test_xdf_without_gaze_lists_its_streams(data_dir, name):
    with pytest.raises(GazeshotError, match=r"no gaze stream\. It holds .*--channels"):
        read_recording(data_dir / "formats" / name)
