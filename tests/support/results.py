"""Made-up results with one of everything that a viewer must show."""

from PIL import Image

from gazeshot.training.results.result import Bars, Curves, Matrix, Picture, Result, Table
from gazeshot.training.results.store import folder_of, save_result

LABELS = ["[bold]wren[/]", "=1+1", "_Ölçek $x$"]


def stored_result(kind="evaluate", accuracy=74.8, seed=0, **changes):
    rows = [["gaze", accuracy, 70.1, 73.9], [LABELS[0], 58.8, 52.0, None], ["chance", 33.3, None, None]]
    curves = {"gaze": [(5, 59.9), (20, 78.9), (50, 83.0)], LABELS[2]: [(5, 37.8), (20, 69.9), (50, 80.0)]}
    result = Result(
        kind=kind,
        study="synthetic",
        settings={"seed": seed, "detector": {"method": "default"}},
        summary={"accuracy": accuracy},
        tables=[Table("Zero-shot accuracy", ["Method", "Accuracy", "Low", "Paper"], rows, "Ten splits.")],
        charts=[
            Bars("By method", "Method", "Accuracy (%)", {"gaze": accuracy, LABELS[1]: 58.8},
                 {"gaze": (70.1, 79.5)}, {"chance": 33.3}),
            Curves("Keep and retrain", "Pixels kept (%)", "Accuracy (%)", curves, {"whole images": 84.3}),
            Matrix("Confusion", "Predicted", "True", LABELS, [[80, 15, 5], [10, 62, 28], [0, 9, 91]]),
        ],
        pictures=[Picture("Chosen crops", "crops.png", "Two crops an image.")],
        notes=["These data are simulated."],
        **changes,
    )  # fmt: skip
    Image.radial_gradient("L").resize((256, 64)).save(folder_of(result) / "crops.png")
    save_result(result)
    return result
