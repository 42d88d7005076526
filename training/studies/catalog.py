"""Studies by name or folder."""

from collections.abc import Callable
from pathlib import Path

from gazeshot.stream.errors import GazeshotError

from gazeshot.stream.screen import Geometry
from gazeshot.training.studies.public.gha import load_cub_gha
from gazeshot.training.studies.public.karessli import load_cub_vw, load_cub_vwsw, load_pets
from gazeshot.training.studies.study import Study
from gazeshot.training.studies.synthetic.generate import load_synthetic

NAMED_STUDIES: dict[str, Callable[[], Study]] = {
    "synthetic": load_synthetic,
    "cub-vw": load_cub_vw,
    "cub-vwsw": load_cub_vwsw,
    "pets": load_pets,
    "cub-gha": load_cub_gha,
}
_UNSTATED = Geometry()


def load_study(
    name_or_folder: str | Path, *, detector: "DetectorSettings | None" = None, geometry: Geometry = _UNSTATED
) -> Study:
    if isinstance(name_or_folder, str) and name_or_folder.lower() in NAMED_STUDIES:
        return NAMED_STUDIES[name_or_folder.lower()]()
    raise GazeshotError(f"There is no study {name_or_folder}.")
