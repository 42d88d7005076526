"""Reading an hour of simulated 300 Hz gaze, and recording it, beside pandas, pymovements and pyxdf.

Each reader runs in a process of its own, so that its memory can be told apart. Time is processor time.
"""

import logging
import multiprocessing
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from report import Row, show

from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.formats.recorder import Recorder
from gazeshot.stream.layouts.own import own_desc_xml
from gazeshot.stream.screen import Screen

RATE_HZ = 300
HOUR = 3600 * RATE_HZ
ASC_SAMPLES = 300_000  # five minutes at 1,000 Hz
EYES = ("left", "right")


def gaze_px(count: int) -> np.ndarray:
    """Left x, left y, right x and right y."""
    random = np.random.default_rng(0)
    targets = random.uniform((100, 100), (1800, 1000), (count // 90 + 1, 2))
    return np.tile(np.repeat(targets, 90, axis=0)[:count], 2) + random.normal(0, 5, (count, 4))


def write_plain(path: Path, count: int) -> None:
    x, y = gaze_px(count)[:, :2].T
    pl.DataFrame({"time_ms": np.arange(count) * 1000 / RATE_HZ, "x": x, "y": y}).write_csv(
        path, float_precision=3
    )


def write_pro_lab(path: Path, count: int) -> None:
    """101 columns and decimal commas, about 500 bytes a row, as Pro Lab exports with everything ticked."""
    gaze, time_us = gaze_px(count).round(), np.arange(count) * 1_000_000 // RATE_HZ
    numbers = {
        "Recording timestamp [ms]": time_us // 1000,
        "Computer timestamp [ms]": time_us // 1000 + 5_657_211,
    }
    numbers["Eyetracker timestamp [μs]"] = time_us + 6_223_715_132
    texts = {"Sensor": "Eye Tracker", "Participant name": "P01", "Recording name": "Recording1"}
    texts |= {"Recording resolution width [px]": "1920", "Recording resolution height [px]": "1080"}
    texts |= {"Event": None, "Event value": None, "Presented Media name": "finch.jpg"}
    texts |= {
        f"Presented Media {part} [px]": "500" for part in ("width", "height", "position X", "position Y")
    }
    for side, eye in enumerate(EYES):
        for index, axis in enumerate("XY"):
            numbers[f"Gaze point {eye} {axis} [DACS px]"] = gaze[:, 2 * side + index].astype(np.int64)
            numbers[f"Gaze point {eye} {axis} [DACS mm]"] = (gaze[:, 2 * side + index] * 0.275).round(1)
        numbers[f"Pupil diameter {eye} [mm]"] = (3 + gaze[:, side] / 2000).round(3)
        numbers[f"Eye position {eye} Z [DACS mm]"] = (600 + gaze[:, side] / 100).round(1)
        texts[f"Validity {eye}"] = "Valid"
    others = 101 - len(numbers) - len(texts)
    texts |= {f"Other {index}": ("12,5", "06.05.2025", None, "0,112")[index % 4] for index in range(others)}
    columns = [pl.lit(text, pl.String).alias(name) for name, text in texts.items()]
    pl.LazyFrame(numbers).with_columns(columns).sink_csv(path, separator="\t", decimal_comma=True)


def write_asc(path: Path, count: int) -> None:
    head = (
        "** CONVERTED FROM a.edf\nMSG\t1 RECCFG CR 1000 2 1 LR\n"
        "MSG\t1 GAZE_COORDS 0.00 0.00 1919.00 1079.00\n"
        "START\t1 \tLEFT\tRIGHT\tSAMPLES\tEVENTS\n"
        "SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
    )
    rows = (
        f"{time_ms}\t{a:7.1f}\t{b:7.1f}\t  288.0\t{c:7.1f}\t{d:7.1f}\t  305.0\t.....\n"
        for time_ms, (a, b, c, d) in enumerate(gaze_px(count).tolist(), 1)
    )
    path.write_text(
        f"{head}{''.join(rows)}END\t{count} \tSAMPLES\tEVENTS\tRES\t47.75\t45.92\n", encoding="utf-8"
    )


def write_xdf(path: Path, count: int, chunk: int = 75) -> None:
    values, stamps_s = np.full((count, 7), 3.0), 100 + np.arange(count) / RATE_HZ
    values[:, [0, 1, 3, 4]] = gaze_px(count)
    header = (
        "<name>Gaze</name><type>Gaze</type><channel_count>7</channel_count><nominal_srate>300</nominal_srate>"
    )
    with Recorder(path, print) as recorder:
        stream = recorder.add_stream(
            f"<info>{header}<channel_format>double64</channel_format>{own_desc_xml(Screen())}</info>"
        )
        for start in range(0, count, chunk):
            recorder.samples(stream, values[start : start + chunk], stamps_s[start : start + chunk])
            if start % (5 * RATE_HZ) == 0:
                recorder.clock_offset(stream, stamps_s[start], 0.5)
    assert not recorder.dropped


def ours(path: Path) -> int:
    return len(read_recording(path).samples)


def pandas_whole(path: Path) -> int:
    import pandas

    return len(pandas.read_csv(path, sep="\t", decimal=","))


def pandas_gaze_columns(path: Path) -> int:
    import pandas

    def is_used(name: str) -> bool:
        return not name.startswith("Other")

    return len(pandas.read_csv(path, sep="\t", decimal=",", usecols=is_used))


def pymovements_csv(path: Path) -> int:
    import pymovements

    return len(
        pymovements.gaze.from_csv(
            path, time_column="time_ms", time_unit="ms", pixel_columns=["x", "y"]
        ).samples
    )


def pymovements_asc(path: Path) -> int:
    import pymovements

    return len(pymovements.gaze.from_asc(path).samples)


def pyxdf_load(path: Path) -> int:
    import pyxdf

    return len(pyxdf.load_xdf(path, dejitter_timestamps=False)[0][0]["time_stamps"])


def cost(reader: Callable[[Path], int], small: Path, large: Path, count: int) -> tuple[float, float]:
    """Processor seconds and peak added megabytes, after a small file has loaded the reader's code."""
    warnings.simplefilter("ignore")
    logging.disable()
    reader(small)
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start_s = time.process_time()
    assert reader(large) == count
    spent_s = time.process_time() - start_s
    done.set()
    return spent_s, (max(*sizes, process.memory_info().rss) - sizes[0]) / 2**20


PANDAS = {"pandas": pandas_whole, "pandas, told which columns": pandas_gaze_columns}
JOBS = (
    ("an hour of Pro Lab, 101 columns", write_pro_lab, HOUR, PANDAS),
    ("an hour of time, x and y", write_plain, HOUR, {"pymovements": pymovements_csv}),
    ("an hour of XDF", write_xdf, HOUR, {"pyxdf": pyxdf_load}),
    (f"{ASC_SAMPLES:,} samples of EyeLink ASC", write_asc, ASC_SAMPLES, {"pymovements": pymovements_asc}),
)


def measure() -> list[Row]:
    rows = []
    for job, write, count, peers in JOBS:
        with tempfile.TemporaryDirectory() as folder:
            small, large = Path(folder, "small.dat"), Path(folder, "large.dat")
            write(small, 3000)
            write(large, count)
            costs = []
            for reader in (ours, *peers.values()):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    costs.append(pool.submit(cost, reader, small, large, count).result())
        for name, peer in zip(peers, costs[1:], strict=True):
            for unit, own, other in zip(("s", "MB"), costs[0], peer, strict=True):
                rows.append(Row(f"Read {job}", unit, own, name, other))
    with tempfile.TemporaryDirectory() as folder:
        start_s = time.process_time()
        write_xdf(Path(folder, "live.xdf"), 90_000, chunk=1)
        rows.append(Row("Record one sample at a time", "µs a sample", (time.process_time() - start_s) / 0.09))
    return rows


if __name__ == "__main__":
    show(measure())
