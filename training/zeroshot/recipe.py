"""The two ways to fit SJE, behind one call."""

from collections.abc import Callable, Sequence
from typing import TypeVar, get_args

from msgspec import Struct

from gazeshot.inference.model.card import RecipeName
from gazeshot.inference.model.mean_space import Fusion
from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.encodings import EmbeddingKind, EmbeddingSettings
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.zeroshot.dataset import HeldOut
from gazeshot.training.zeroshot.ensemble import EnsembleFit, fit_ensemble
from gazeshot.training.zeroshot.paper import PaperFit, choose_schedule, fit_paper
from gazeshot.training.zeroshot.seen import SeenImages
from gazeshot.training.zeroshot.sources import Source

_Word = TypeVar("_Word", bound=str)
Fit = EnsembleFit | PaperFit
Fitter = Callable[[SeenImages], Fit]


class Recipe(Struct, frozen=True):
    name: RecipeName = "ensemble"
    embedding: EmbeddingSettings = EmbeddingSettings()
    fusion: Fusion = "early"

    def __post_init__(self) -> None:
        if self.name == "ensemble" and self.fusion != "early":
            raise GazeshotError("The ensemble recipe has early fusion only. Use the paper's for AVG or LATE.")

    def __str__(self) -> str:
        return "ensemble" if self.name == "ensemble" else f"paper ({self.embedding.kind} {self.fusion})"

    def fitter(self, sources: Sequence[Source], validation: Sequence[HeldOut], seed: int) -> Fitter:
        """Make this recipe's choices on the validation classes, and return what fits with them."""
        if self.name == "ensemble":
            return lambda seen: fit_ensemble(seen, sources, seed)
        schedule = choose_schedule(validation, sources, self.fusion, seed)
        return lambda seen: fit_paper(seen, sources, self.fusion, schedule, seed)


DEFAULT_RECIPE = Recipe()


def paper_recipe(kind: EmbeddingKind = "gfs", fusion: Fusion = "early", features: int = 5) -> Recipe:
    """The paper's method. The defaults are its best: GFS without the pupil, fused early."""
    return Recipe("paper", EmbeddingSettings(kind, features=features), fusion)


def held_out_scores(fit: Fit, held: HeldOut, sources: Sequence[Source]) -> Floats:
    return fit.weights.scores(
        held.features, fit.embed([source.tally.classes(held.classes) for source in sources])
    )


def recipe_called(name: str | None = None, embedding: str | None = None, fusion: str | None = None) -> Recipe:
    """A recipe from a user's words. Naming an embedding or a fusion selects the paper's."""
    is_papers = embedding is not None or fusion is not None
    if _choice("recipe", name or ("paper" if is_papers else "ensemble"), get_args(RecipeName)) == "paper":
        kinds: tuple[EmbeddingKind, ...] = ("gh", "gfg", "gfs")
        return paper_recipe(
            _choice("embedding", embedding or "gfs", kinds),
            _choice("fusion", fusion or "early", get_args(Fusion)),
        )
    if is_papers:
        raise GazeshotError(
            "--embedding and --fusion belong to the paper's recipe. Leave out --recipe ensemble."
        )
    return DEFAULT_RECIPE


def _choice(what: str, written: str, choices: Sequence[_Word]) -> _Word:
    for choice in choices:
        if choice == written.strip().lower():
            return choice
    raise GazeshotError(f"There is no {what} {written!r}. Choose one of: {', '.join(choices)}.")
