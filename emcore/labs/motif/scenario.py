"""The motif lab's scenario. These fields are the stored format."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from emcore import limits
from emcore.scenario import Amount, Frozen, Name, Scenario, Seed, Share, Whole, same_size

Word = Annotated[str, Field(max_length=1000)]
Alphabet = Literal["ACGT", "ACGU", "ACDEFGHIKLMNPQRSTVWY"]


class Planting(Frozen):
    """The recipe for a planted (l,d) motif."""

    kind: Literal["planted"] = "planted"
    t: Whole
    n: Whole
    length: Whole
    mutations: Whole
    seed: Seed
    consensus: Word = ""
    share: Share = 1.0
    copies: Whole = 1
    both_strands: bool = False
    at_content: Share = 0.5
    alphabet: Alphabet = "ACGT"


class Letters(Frozen):
    kind: Literal["letters"] = "letters"
    names: tuple[Name, ...]
    letters: tuple[Annotated[str, Field(pattern="^[A-Z]*$")], ...]
    alphabet: Alphabet = "ACGT"
    notices: tuple[Annotated[str, Field(max_length=6000)], ...] = Field(default=(), max_length=20)

    @model_validator(mode="after")
    def _has_names(self) -> Self:
        same_size(self.names, self.letters)
        return self


class RealSequences(Frozen):
    kind: Literal["example"] = "example"
    name: Literal["lexa", "crp", "shine-dalgarno", "splice-donors"]


class BestWindow(Frozen):
    kind: Literal["best"] = "best"


class RandomStart(Frozen):
    kind: Literal["random"] = "random"
    seed: Seed = 1


class WindowStart(Frozen):
    kind: Literal["window"] = "window"
    sequence: Whole = 0
    start: Whole = 0


class WordStart(Frozen):
    kind: Literal["word"] = "word"
    word: Word


class PwmStart(Frozen):
    kind: Literal["pwm"] = "pwm"
    pwm: tuple[tuple[Amount, ...], ...] = Field(max_length=limits.WIDTH)
    background: tuple[Amount, ...]


class RouteStart(Frozen):
    """The winning run of a search, as motif.Route describes it."""

    kind: Literal["route"] = "route"
    start: Word
    shifts: tuple[int, ...] = ()
    polish: Word = ""
    mutations: Whole = 0


Start = BestWindow | RandomStart | WindowStart | WordStart | PwmStart | RouteStart


class MotifScenario(Scenario):
    drawn_only: ClassVar[set[str]] = {"logo", "reveal"}

    lab: Literal["motif"] = "motif"
    data: Planting | Letters | RealSequences = Field(discriminator="kind")
    width: Whole
    model: Literal["oops", "zoops", "tcm"] = "oops"
    both_strands: bool = False
    pseudocount: float = Field(default=1.0, ge=0, le=1e6)
    fit_background: bool = True
    hard: bool = False
    cap: bool = True
    select_sites: bool = False  # whether plain EM in ZOOPS and TCM is followed by site selection
    start: Start = Field(default=BestWindow(), discriminator="kind")
    tol: Share = 1e-4
    max_iter: int = Field(default=200, ge=0, le=limits.MOTIF_LAB_ITERATIONS)
    logo: Literal["bits", "probability"] = "bits"
    reveal: bool = False
