"""Small questions, asked over the screen while it keeps running. Escape answers None."""

import os
from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList

from gazeshot.tui.tables import printable


def typed_path(text: str) -> str:
    """A path as it is typed or pasted: perhaps in quotes, perhaps starting with ~."""
    return os.path.expanduser(text.strip("\"'"))  # noqa: PTH111 (pathlib's raises on an unknown user)


class Dialog(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "Cancel")]

    def __init__(self, question: str, hint: str) -> None:
        super().__init__()
        self._question, self._hint = question, hint

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = Text(printable(self._question))
            box.border_subtitle = "enter accepts · esc cancels"
            yield Label(Text(printable(self._hint)))
            yield from self.compose_answer()

    def compose_answer(self) -> ComposeResult:
        raise NotImplementedError


class Ask(Dialog):
    def __init__(self, question: str, hint: str, suggestion: str = "") -> None:
        super().__init__(question, hint)
        self._suggestion = suggestion

    def compose_answer(self) -> ComposeResult:
        yield Input(self._suggestion, compact=True, max_length=1024)

    def on_input_submitted(self, message: Input.Submitted) -> None:
        self.dismiss(message.value.strip() or None)


class Choose(Dialog):
    """`choices` maps each answer to its description."""

    def __init__(self, question: str, hint: str, choices: Mapping[str, str]) -> None:
        super().__init__(question, hint)
        self._choices = choices

    def compose_answer(self) -> ComposeResult:
        lines = (
            Text.assemble((printable(answer), "bold"), "  ", printable(description))
            for answer, description in self._choices.items()
        )
        yield OptionList(*lines, compact=True)

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._choices)[message.option_index])
