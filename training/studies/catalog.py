"""Studies by name or folder."""

from collections.abc import Callable
from pathlib import Path

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import DetectorSettings, detector_settings
from gazeshot.stream.screen import Geometry
from gazeshot.training.studies.folder import load_folder
from gazeshot.training.studies.own.names import closest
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
    name_or_folder: str | Path, *, detector: DetectorSettings | None = None, geometry: Geometry = _UNSTATED
) -> Study:
    """A named study, or a user's folder. `detector` and `geometry` apply to a folder's recordings.

    A name wins over a folder of that name, which is reached as ./pets or with a `Path`.
    """
    name = str(name_or_folder)
    if isinstance(name_or_folder, str) and (load := NAMED_STUDIES.get(name.lower().replace("_", "-"))):
        return load()
    folder = Path(name).expanduser()
    if not name or not folder.is_dir():
        raise GazeshotError(
            f"There is no study {name!r}.{closest(name, NAMED_STUDIES)} Give a study's folder, or one of: "
            f"{', '.join(NAMED_STUDIES)}."
        )
    return load_folder(folder, detector or detector_settings(None), geometry)
