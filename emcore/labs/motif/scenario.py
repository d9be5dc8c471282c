"""The motif lab's scenario. These fields are the stored format."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from emcore import em, limits
from emcore.language.notices import Facts
from emcore.scenario import Amount, Frozen, Name, Scenario, Seed, Share, Whole, same_size

Word = Annotated[str, Field(max_length=1000)]
Alphabet = Literal["ACGT", "ACGU", "ACDEFGHIKLMNPQRSTVWY"]
Choice = Literal["width", "model", "strands"]  # what the user can leave to a search
Chosen = Choice | Literal["background"]  # what a search can take from the data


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
    notices: tuple[Annotated[str, Field(max_length=6000)] | Facts, ...] = Field(default=(), max_length=20)

    @model_validator(mode="after")
    def _has_names(self) -> Self:
        same_size(self.names, self.letters)
        return self


class RealSequences(Frozen):
    kind: Literal["example"] = "example"
    name: Literal["lexa", "crp", "shine-dalgarno", "splice-donors", "gata1", "hnf4a"]


class FromWord(Frozen):
    weight: Share = 0.5  # the probability of the word's own letter in each column


class BestWindow(FromWord):
    kind: Literal["best"] = "best"


class RandomStart(Frozen):
    kind: Literal["random"] = "random"
    seed: Seed = 1


class WindowStart(FromWord):
    kind: Literal["window"] = "window"
    sequence: Whole = 0
    start: Whole = 0


class WordStart(FromWord):
    kind: Literal["word"] = "word"
    word: Word


class PwmStart(Frozen):
    kind: Literal["pwm"] = "pwm"
    pwm: tuple[tuple[Amount, ...], ...] = Field(max_length=limits.WIDTH)
    background: tuple[Amount, ...] = ()  # by default the data's own


class SitesStart(Frozen):
    kind: Literal["sites"] = "sites"
    sites: tuple[tuple[Whole, Whole, Literal["+", "-"]], ...] = Field(max_length=limits.SEQUENCES)  # as motif.Site


class RouteStart(Frozen):
    """The winning run of a search, as motif.Route describes it."""

    kind: Literal["route"] = "route"
    start: Word
    shifts: tuple[int, ...] = ()
    polish: Word = ""
    mutations: Whole = 0
    chosen: tuple[Chosen, ...] = Field(default=(), max_length=4)  # what that search took from the data


Start = BestWindow | RandomStart | WindowStart | WordStart | PwmStart | SitesStart | RouteStart


class MotifScenario(Scenario):
    drawn_only: ClassVar[set[str]] = {"logo", "reveal", "left_open", "fix_background"}

    lab: Literal["motif"] = "motif"
    data: Planting | Letters | RealSequences = Field(discriminator="kind")
    width: Whole
    model: Literal["oops", "zoops", "tcm"] = "oops"
    both_strands: bool = False
    pseudocount: float = Field(default=1.0, ge=0, le=1e6)
    left_open: tuple[Choice, ...] = Field(default=(), max_length=3)  # for “Find the motif” to choose
    erased: tuple[tuple[Whole, Whole, Whole], ...] = ()  # the sequence, start and stop of each earlier motif's site
    order: int = Field(default=0, ge=0, le=limits.MARKOV_ORDER)  # with `repeats`, the background's motif.Context
    repeats: bool = False
    fix_background: bool = False  # whether searches keep this background, even if it is one that they could choose
    # These three are for independent letters only:
    start_background: tuple[Amount, ...] = Field(default=(), max_length=20)  # in place of the start's own
    fit_background: bool = True  # if not, it is uniform
    hold_background: bool = False  # whether it stays as it starts
    hard: bool = False
    gibbs: bool = False  # Gibbs sampling in place of EM, for `max_iter` draws
    seed: Seed = 0  # of those draws, and of the sites of a random start
    cap: bool = True
    select_sites: bool = False  # whether plain EM in ZOOPS and TCM is followed by site selection
    start: Start = Field(default=BestWindow(), discriminator="kind")
    until: em.Until = "parameters"
    tol: Share = 1e-4
    max_iter: int = Field(default=200, ge=0, le=limits.MOTIF_LAB_ITERATIONS)
    logo: Literal["bits", "probability"] = "bits"
    reveal: bool = False

    @property
    def background_is_open(self) -> bool:
        """Whether a search is to choose the background. One that is typed, held or uniform is always the user's."""
        return self.fit_background and not (self.fix_background or self.hold_background or self.start_background)
