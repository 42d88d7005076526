"""The help screen."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from gazeshot.tui.theme import css, palette_of

SECTIONS = {
    "Everywhere": {
        "1 2 3 …": "Go to a tab",
        "t": "Switch between the dark and the light theme",
        "esc": "Dismiss an error, or close a question",
        "q  ctrl+c": "Quit; a recording is closed first",
    },
    "Live and Classes": {
        "s": "Pick a gaze stream",
        "r": "Start or stop recording to an XDF file",
        "a  x": "Add a class; reset a class",
        "u": "Undo the last trial",
        "w": "Save the model with the classes taught so far",
        "h": "Hide or show the heat map",
        "space  .": "In a replay: pause or go on; step a quarter of a second",
        "+  -": "In a replay: faster; slower",
    },
    "Results": {
        "↑ ↓  tab": "Choose a run; move between the list and the run",
        "c": "Compare: mark this run, then choose another",
        "e": "Export its tables as CSV and its charts as PNG and SVG",
    },
    "Stations": {"↑ ↓  enter": "Choose a station; open its live screen"},
    "Reading the live screen": {
        "loss  L  R": "Share of the last seconds with no gaze; with no left or right eye",
        "RMS": "Precision: the root mean square step between samples, in degrees",
        "lag": "The newest sample's age on arrival. ! marks a reading past its limit",
        "backlog  lost": "Samples that wait to be processed; samples that never came",
        "Trial": "Fixations in order over their heat map. + is the gaze now",
        "This image": "The image's class, predicted before its gaze or label is used",
        "Gaze alone": "The class guessed from the scanpath only. It is weak: mind chance",
        "✓  ✗  →": "Right; wrong; the true class, where it does not lead",
        "Accuracy": "Mean per-class accuracy on all images of the unseen classes",
        "GFS": "A column a fixation: place, duration, the angles to the fixations "
        "before and after, and pupil size",
    },
}


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,f1,q", "dismiss", "Close")]

    def compose(self) -> ComposeResult:
        palette = palette_of(self.app.theme)
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Help", "↑↓ scroll · esc closes"
            for heading, entries in SECTIONS.items():
                grid = Table.grid("", "", padding=(0, 1))
                grid.columns[0].width = 14
                for key, meaning in entries.items():
                    grid.add_row(Text(key, f"bold {css(palette.accent)}"), Text(meaning))
                yield Static(heading, classes="heading")
                yield Static(grid)
