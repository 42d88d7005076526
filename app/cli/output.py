"""Results go to standard output, messages to standard error. Users' text is never read as markup."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gazeshot.training.results.result import Result, Table


def say(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    import msgspec

    print(msgspec.json.encode(value).decode(), flush=True)


def print_table(table: "Table") -> None:
    from rich.console import Console

    from gazeshot.tui.tables import rich_table

    Console(width=None if sys.stdout.isatty() else 250).print(rich_table(table))


def print_result(result: "Result", *, as_json: bool) -> None:
    say(*result.notes)
    if as_json:
        print_json(result.summary)
        return
    for table in result.tables:
        print_table(table)
