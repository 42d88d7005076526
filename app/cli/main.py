"""The `gazeshot` command."""

import io
import sys

import typer

from gazeshot.cli import attention, files, lab, live, results, studies, zeroshot
from gazeshot.cli.output import say
from gazeshot.stream.errors import GazeshotError

app = typer.Typer(
    help="Teach an image classifier new classes by looking at pictures. Start with: gazeshot demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (live, lab, files, zeroshot, studies, attention, results):
    app.add_typer(group.commands)


def main() -> None:
    # Windows gives pipes a legacy code page, which cannot hold class names in other scripts.
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            output.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="gazeshot")
    except GazeshotError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        say(f"Error: {cause}. Check the path, its permissions and the free space.")
        sys.exit(1)
