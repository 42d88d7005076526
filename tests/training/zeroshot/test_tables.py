from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.simulator.session import simulate_recording
from gazeshot.training.zeroshot.bubbles import read_clicks
from gazeshot.training.zeroshot.evaluate import evaluate
from gazeshot.training.zeroshot.opening import open_study
from gazeshot.training.zeroshot.side_info import saliency_histogram
from support.studies import save_image, save_xdf
from support.zeroshot import opened, ring_study, trials_on

STUDY = ring_study()


def table(name, study=STUDY, **options):
    summary = evaluate(opened(study), tables=name, shuffles=1, store=False, **options).summary
    return {row[0]: row[1:] for row in summary["tables"][name]["rows"]}


@pytest.fixture
def clicks(tmp_path):
    """Made-up clicks: on every other image, where one observer's first two fixations were."""
    rows = [
        f"{trial.image},{x},{y},0.15"
        for trial in trials_on(STUDY, range(12), "ann")[::2]
        for x, y in trial.fixations[:2, 2:4]
    ]
    (tmp_path / "clicks.csv").write_text("\n".join(["image,x,y,radius", *rows]), encoding="utf-8")
    return tmp_path / "clicks.csv"


def test_embeddings_by_observer_and_fusion():
    rows = table("embeddings")
    assert list(rows) == ["ann", "bo", "cy", "AVG", "EARLY", "LATE"]
    assert all(min(row[:3]) > 55 and row[3] is None for row in rows.values())


def test_features_are_added_one_kind_at_a_time():
    rows = table("features")
    assert [name.split(", ")[-1] for name in rows] == ["y", "duration", "angles", "pupil"]
    assert min(rows["x, y"][:3]) > 55


def test_baselines_leave_empty_what_the_study_lacks(tmp_path, clicks):
    articles = {}
    for label, (east, south) in zip(STUDY.classes, (STUDY.attributes * 10).round().astype(int), strict=True):
        articles[label] = tmp_path / f"{label}.txt"
        words = (
            ["the", "bird"]
            + ["eastern"] * east
            + ["western"] * (10 - east)
            + ["southern"] * south
            + ["northern"] * (10 - south)
        )
        articles[label].write_text(
            " ".join(word for word in words if words.count(word) != 1 or len(word) < 5), encoding="utf-8"
        )
    rows = table("baselines", replace(STUDY, articles=articles), clicks=clicks)
    assert rows.pop("Saliency histogram") == [None, None, None]
    assert max(rows.pop("Random points")[:2]) < 65
    assert len(rows) == 6
    assert all(row[0] > 80 for row in rows.values())


def test_saliency_is_where_the_odd_thing_is():
    image = Image.fromarray(np.random.default_rng(0).integers(120, 130, (90, 120), np.uint8))
    ImageDraw.Draw(image).ellipse((94, 8, 106, 20), 255)
    assert saliency_histogram(image).argmax() == 2


def test_from_gaze_to_bubbles(clicks):
    rows = table("bubbles", clicks=clicks)
    assert len(rows) == 6
    assert all(accuracy > 80 and published is None for accuracy, published in rows.values())


def test_clicks_as_a_spreadsheet_saves_them(tmp_path):
    text = "My clicks\n\nImage;X;Y;Radius\nCLASS 1\\0.png;0,5;0,25;0,1\n;;;\nclass 1/0;0,75;1;0,2\n"
    (tmp_path / "c.csv").write_text(text, encoding="utf-8-sig")
    ((image, rows),) = read_clicks(tmp_path / "c.csv", STUDY).by_image.items()
    assert (image.name, rows.tolist()) == ("class 1/0.png", [[0.5, 0.25, 0.1], [0.75, 1, 0.2]])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("class 1/0.png,250,120,30", "line 2: a value is missing or outside 0 to 1"),
        ("0.png,0.5,0.5,0.1", "line 2: '0.png' is not one image"),
        ("class 1/0.png,0.5,0.5,0.1", "no clicks on 'class 0'"),
    ],
)
def test_bad_clicks_are_refused(tmp_path, row, message):
    (tmp_path / "c.csv").write_text(f"image,x,y,radius\n{row}\n", encoding="utf-8")
    with pytest.raises(GazeshotError, match=message):
        table("bubbles", clicks=tmp_path / "c.csv")


def test_a_left_out_observer_who_looks_elsewhere_needs_the_warm_up():
    rows = table("observers", ring_study(observers=("ann", "bo", "cy", "dee"), mirrored=("dee",)))
    assert rows["dee"][0] < 20 and rows["dee"][-1] > 90
    assert min(rows["ann"]) > 80


def test_teaching_reports_few_shot_apart():
    rows = table("teaching")
    assert min(rows["3"]) > 80
    assert rows["Gaze alone"][0] > 80 and rows["Gaze alone"][2:] == [None] * 3


def test_a_group_skips_what_a_name_refuses():
    result = evaluate(opened(STUDY), tables="paper", splits=STUDY.splits[:1], shuffles=1, store=False)
    assert list(result.summary["tables"]) == ["embeddings", "features", "baselines"]
    assert [note.split("'")[1] for note in result.notes] == ["filter", "bubbles"]
    with pytest.raises(GazeshotError, match="needs raw samples"):
        table("filter")


def test_the_studies_table_says_which_data_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("GAZESHOT_DATA", str(tmp_path))
    result = evaluate(opened(replace(STUDY, name="pets")), tables="studies", shuffles=1, store=False)
    studies = result.tables[1]
    assert {row[0]: row[3] for row in studies.rows}["pets: Gaze"] == 46.6
    assert "cub-vw was left out" in studies.caption


def test_the_filter_sweep_detects_again_from_raw_samples(tmp_path):
    study = ring_study(4, images=8, observers=("ann",))
    for image in study.images:
        save_image(tmp_path / "images" / image.name, ("red", "green", "blue", "yellow")[int(image.label[-1])])
    (tmp_path / "recordings").mkdir()
    save_xdf(tmp_path / "recordings" / "ann.xdf", simulate_recording(study.trials, study.screen))
    result = evaluate(
        open_study(tmp_path, encoder="hues"), tables="filter", splits=1, shuffles=1, store=False
    )
    rows = result.tables[1].rows
    (best,) = [row for row in rows if row[2] == "best"]
    assert len(rows) == 12
    assert best[1] == max(row[1] or 0 for row in rows) > 60
    assert len({row[1] for row in rows}) > 3
