import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Geometry
from gazeshot.training.studies.catalog import load_study
from gazeshot.training.studies.folder import write_study_file
from support.studies import save_image

TABLE = """\
observer,image,x_px,y_px,duration_ms
Ada,robin/1.png,50,25,200
Ada,robin/1.png,100.5,75,300
Ada,wren/w.png,150,50,250
Bo,robin/1.png,20,10,100
"""
EXPECTED = [
    ("Ada", "robin/1.png", "robin", [[0, 0.2, 0.25, 0.25], [0.2, 0.3, 0.5025, 0.75]]),
    ("Ada", "wren/w.png", "wren", [[0, 0.25, 0.75, 0.5]]),
    ("Bo", "robin/1.png", "robin", [[0, 0.1, 0.1, 0.1]]),
]


@pytest.fixture
def folder(tmp_path):
    for name in ("robin/1.png", "wren/1.png", "wren/w.png"):
        save_image(tmp_path / "study" / "images" / name)
    (tmp_path / "study" / "fixations.csv").write_text(TABLE)
    return tmp_path / "study"


def with_table(folder, text):
    (folder / "fixations.csv").write_text(text, encoding="utf-8", newline="")
    return load_study(folder)


def scanpaths(study):
    return [(t.observer, t.image, t.label, t.fixations[:, :4].round(9).tolist()) for t in study.trials]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", ";").replace("100.5", "100,5"),
        "\ufeffPilot study\r\n\r\n" + TABLE.replace("\n", "\r\n,,,,\r\n"),
        TABLE.replace(
            "observer,image,x_px,y_px,duration_ms", "Participant,Image,X [px],Y [px],Duration (ms)"
        ),
        TABLE.replace("robin/1.png", "C:\\lab\\images\\Robin\\1.PNG").replace("wren/w.png", "w"),
        TABLE.replace("Ada,wren", "ADA ,wren"),
    ],
    ids=["clean", "decimal commas", "title and empty rows", "other headers", "other paths", "letter case"],
)
def test_a_table_as_people_save_it(folder, text):
    study = with_table(folder, text)
    assert (study.name, study.classes, len(study.images)) == ("study", ("robin", "wren"), 3)
    assert scanpaths(study) == EXPECTED


def test_screen_pixels_are_mapped_through_the_images_place(folder):
    study = with_table(
        folder,
        "image,class,x_px,y_px,onset_s,duration_s,pupil_mm,left_px,top_px,width_px,height_px\n"
        "1.png,wren,960,440,71.0,0.2,3.5,560,340,800,400\n"
        "1.png,wren,560,740,71.25,0.3,0,560,340,800,400\n",
    )
    (trial,) = study.trials
    assert (trial.image, trial.shown_px) == ("wren/1.png", (800, 400))
    np.testing.assert_allclose(trial.fixations, [[0, 0.2, 0.5, 0.25, 3.5], [0.25, 0.3, 0, 1, np.nan]])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.permutations([(trial, onset) for trial in (1, 2, 3) for onset in (0, 1, 2)]))
def test_numbered_trials_may_come_in_any_order(folder, rows):
    lines = [f"w.png,{trial},{onset},0.2,0.{trial},0.{onset}" for trial, onset in rows]
    study = with_table(folder, "\n".join(["image,trial,onset_s,duration_s,x,y", *lines]))
    expected = [[[onset, 0.2, trial / 10, onset / 10] for onset in range(3)] for trial in (1, 2, 3)]
    assert sorted(rows for *_, rows in scanpaths(study)) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wren/w.png", "wren/x.png", "line 4: the study has no image 'wren/x.png'. Did you mean"),
        ("wren/w.png", "../../outside.png", "no image"),
        ("wren/w.png", "1.png", "may be 'robin/1.png' or 'wren/1.png'"),
        ("duration_ms", "duration", "duration_s or duration_ms"),
        ("duration_ms", "duration_s", "line 2: the duration is outside"),
        ("x_px,y_px", "x,y", "100% of the fixations miss their image"),
        ("x_px,y_px", "a,b", "neither x_px"),
        ("150,50", ",50", "line 4: x_px has no number"),
        ("Bo,", ",", "line 5: observer is empty"),
        ("Bo,", "Ada,", "line 5: this observer comes back to an image"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(folder, old, new, message):
    with pytest.raises(GazeshotError, match=message):
        with_table(folder, TABLE.replace(old, new))


@pytest.mark.parametrize(
    ("row", "message"), [("w,50,25,0.2", "use duration_s"), ("w,0.5,0.25,200", "Call them x and y")]
)
def test_values_in_another_unit_than_their_header_are_refused(folder, row, message):
    with pytest.raises(GazeshotError, match=message):
        with_table(folder, f"image,x_px,y_px,duration_ms\n{row}\n")


def test_settings_attributes_and_articles(folder):
    (folder / "study.toml").write_text(
        "format_version = 1\n[geometry]\nscreen_px = [1280, 1024]\ndistance_mm = 600\n"
        '[families]\nthrush = ["Robin"]\n'
    )
    (folder / "attributes.csv").write_text("Class;red;size\nwren;0;0,5\nrobin;1;2\n")
    (folder / "articles").mkdir()
    (folder / "articles" / "Wren.txt").write_text("A small bird.")
    study = load_study(str(folder), geometry=Geometry(distance_mm=700))
    assert (study.screen.width_px, study.screen.distance_mm) == (1280, 700)
    assert study.families == {"robin": "thrush", "wren": "(other)"}
    assert study.attributes.tolist() == [[1, 2], [0, 0.5]]
    assert list(study.articles) == ["wren"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("study.toml", "format_version = 2\nnovelty = 1", "newer gazeshot"),
        ("study.toml", "screen = 3", "unknown field `screen`"),
        ("study.toml", "[geometry", "cannot be read"),
        ("study.toml", '[families]\nthrush = ["robbin"]', "Did you mean 'robin'"),
        ("attributes.csv", "class,red\nwren,0\n", "no row for the class 'robin'"),
        ("fixations.csv", TABLE.splitlines()[0], "no trial"),
    ],
)
def test_a_faulty_file_is_named(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(GazeshotError, match=message):
        load_study(folder)


def test_the_settings_file_is_written_once(folder):
    write_study_file(folder, Geometry((1280, 1024), (376, 301)))
    write_study_file(folder, Geometry((1280, 1024), (400, 300)))
    assert load_study(folder).screen.width_mm == 376
    with pytest.raises(GazeshotError, match="Use that resolution"):
        write_study_file(folder, Geometry((1920, 1080)))


def test_a_folder_without_gaze_or_images_says_what_it_lacks(folder):
    with pytest.raises(GazeshotError, match="no images by class"):
        load_study(folder / "images")
    (folder / "fixations.csv").unlink()
    with pytest.raises(GazeshotError, match="has no gaze"):
        load_study(folder)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("images/wren/2.png", "outside/1.png"),
        ("images/jay", "outside"),
        ("recordings", "outside"),
        ("study.toml", "outside/1.png"),
    ],
)
def test_a_study_cannot_reach_outside_its_folder(folder, tmp_path, link, target):
    save_image(tmp_path / "outside" / "1.png")
    (folder / link).symlink_to(tmp_path / target)
    with pytest.raises(GazeshotError, match="only what is in its own folder"):
        load_study(folder)
