"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable

MISSING = frozenset(["", ".", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-nan(ind)"])
OTHER_MARK = {".": ",", ",": "."}
# "1,234" and "1.234" fit both readings, and show nothing.
EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
# By decimal mark: a plain fraction, and a number whose thousands are marked.
FRACTION = {mark: rf"^[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?$" for mark in ".,"}
GROUPED = {mark: rf"^[+-]?[1-9]\d{{0,2}}([{OTHER_MARK[mark]}' ]\d{{3}})+([{mark}]\d*)?$" for mark in ".,"}
_NUMBER = re.compile(r"[+-]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def decimal_marks(columns: Iterable[Iterable[str]]) -> str:
    """The decimal marks that a table's cells leave no doubt about."""
    distinct = [set(column) for column in columns]
    cells = set().union(*distinct)
    either = set(filter(re.compile(EITHER).match, cells))
    sure = [cell for cell in cells - either if "." in cell or "," in cell]
    grouped = {mark: list(filter(re.compile(GROUPED[mark]).match, sure)) for mark in ".,"}
    grouping = {mark for mark in ".," if any(mark in cell for cell in grouped[OTHER_MARK[mark]])}
    shown = [mark for mark in ".," if grouped[mark] or any(map(re.compile(FRACTION[mark]).match, sure))]
    if shown or not any(cell.isdecimal() and len(cell) > 3 for cell in cells):
        return "".join(mark for mark in shown if mark not in grouping)
    # Thousands go unmarked here, so "3.270" is a fraction unless whole numbers share its column.
    if any(column & either and any(map(str.isdecimal, column)) for column in distinct):
        return ""
    return "".join(mark for mark in ".," if any(mark in cell for cell in either))
