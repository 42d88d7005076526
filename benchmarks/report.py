"""What the benchmarks share: a measured comparison, and how a list of them is printed."""

import os
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Row:
    """Ours beside a peer's, measured in the same run, in one unit."""

    job: str
    unit: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    target: str = ""


def keep_lsl_local() -> None:
    """For this process and those it starts."""
    os.environ["LSLAPICFG"] = str(files("gazeshot.stream.lsl").joinpath("loopback.cfg"))


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def show(rows: list[Row]) -> None:
    """Print the rows as a Markdown table."""
    print("| Job | Unit | gazeshot | Peer | Peer's | Ratio | Target |\n|---|---|--:|---|--:|--:|---|")
    for row in rows:
        peer, ratio = (_number(row.peer), _number(row.ours / row.peer)) if row.peer else ("", "")
        cells = (row.job, row.unit, _number(row.ours), row.peer_name, peer, ratio, row.target)
        print(f"| {' | '.join(cells)} |", flush=True)
