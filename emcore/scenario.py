"""A scenario: all that a run needs. A preset, a lesson, a link and a scenario file each hold one.

These fields are the stored format, so a change to them needs a new version in `links`. The types check shapes and
sizes. Whether the numbers make sense together is checked by the models, when `runs` builds the run.
"""

from collections.abc import Sized
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from emcore import limits
from emcore.errors import InputError

MOST_NAMED = 100  # transcripts or exons in a table that is edited by hand
MOST_ROWS = 2_000
MOST_SIMULATED = 1_000_000  # reads
MOST_RNASEQ_ITERATIONS = 5_000
MOST_MOTIF_ITERATIONS = 1_000

Name = Annotated[str, Field(max_length=1000)]
Amount = Annotated[float, Field(ge=0, le=1e15)]
Whole = Annotated[int, Field(ge=0, le=10**9)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Ticks = Annotated[str, Field(pattern="^[01]*$", max_length=MOST_NAMED)]
Word = Annotated[str, Field(max_length=1000)]
Alphabet = Literal["ACGT", "ACGU", "ACDEFGHIKLMNPQRSTVWY"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def same_size(*parts: Sized | None) -> None:
    if len({len(part) for part in parts if part is not None}) > 1:
        raise ValueError("its rows and columns do not belong together")


class Matrix(Frozen):
    """A compatibility matrix, typed in."""

    kind: Literal["matrix"] = "matrix"
    names: tuple[Name, ...] = Field(max_length=MOST_NAMED)
    lengths: tuple[Amount, ...]
    read_length: Whole
    reads: tuple[Name, ...]
    fits: tuple[Ticks, ...] = Field(max_length=MOST_ROWS)  # "101" fits the first and third transcripts
    counts: tuple[Amount, ...]
    truth: tuple[Amount, ...] | None = None  # copy numbers, where they are known

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        same_size(self.names, self.lengths, self.truth, *self.fits)
        same_size(self.reads, self.fits, self.counts)
        return self


class Gene(Frozen):
    """The recipe for simulated reads."""

    kind: Literal["gene"] = "gene"
    names: tuple[Name, ...] = Field(max_length=MOST_NAMED)
    exons: tuple[Whole, ...] = Field(max_length=MOST_NAMED)
    has: tuple[Ticks, ...]  # "101" has the first and third exons
    copies: tuple[Amount, ...]
    read_length: Whole
    reads: int = Field(ge=0, le=MOST_SIMULATED)
    seed: Seed

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        same_size(self.names, self.has, self.copies)
        same_size(self.exons, *self.has)
        return self


class ToolResult(Frozen):
    name: Name
    counts: tuple[Amount, ...]
    reason: Annotated[str, Field(max_length=2000)]


class Classes(Frozen):
    """One group of a real run. The weights are a sparse matrix: row f has sizes[f] members."""

    kind: Literal["classes"] = "classes"
    names: tuple[Name, ...] = Field(max_length=limits.TRANSCRIPTS)
    lengths: tuple[Amount, ...]
    effective_lengths: tuple[Annotated[float, Field(ge=1e-9, le=1e15)], ...]
    sizes: tuple[Whole, ...]
    members: tuple[Whole, ...]
    weights: tuple[Amount, ...] | None = None  # 1 / l̃ if absent
    counts: tuple[Amount, ...]
    focus: Whole = 0  # the transcript that was searched for, which is always drawn
    exons: tuple[tuple[tuple[Whole, Whole], ...], ...] | None = None
    tool: ToolResult | None = None

    @model_validator(mode="after")
    def _is_a_matrix(self) -> Self:
        same_size(self.names, self.lengths, self.effective_lengths, self.exons, self.tool.counts if self.tool else None)
        same_size(self.sizes, self.counts)
        same_size(range(sum(self.sizes)), self.members, self.weights)
        empty = 0 in self.sizes or 0 in self.lengths or 0 in (self.weights or ())
        backwards = any(begin >= end for blocks in self.exons or () for begin, end in blocks)
        if empty or backwards or max(self.members, default=0) >= len(self.names):
            raise ValueError("its transcripts and classes do not belong together")
        return self


class RealGene(Frozen):
    kind: Literal["example"] = "example"
    name: Literal["ugt3a2"] = "ugt3a2"


class RnaSeq(Frozen):
    lab: Literal["rnaseq"] = "rnaseq"
    data: Matrix | Gene | Classes | RealGene = Field(discriminator="kind")
    start: Literal["alpha", "rho"] | tuple[Amount, ...] = "alpha"  # which shares start equal, or α itself
    tol: Share = 1e-6
    max_iter: int = Field(default=1000, ge=0, le=MOST_RNASEQ_ITERATIONS)
    jump: bool = False  # whether a run that EM leaves short of the maximum ends with a jump there
    form: Literal["alpha", "rho"] = "alpha"
    reveal: bool = False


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


class Motif(Frozen):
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
    max_iter: int = Field(default=200, ge=0, le=MOST_MOTIF_ITERATIONS)
    logo: Literal["bits", "probability"] = "bits"
    reveal: bool = False


Scenario = RnaSeq | Motif
SCENARIO: TypeAdapter[Scenario] = TypeAdapter(Annotated[Scenario, Field(discriminator="lab")])
F = TypeVar("F", bound=Frozen)


def explained(error: ValidationError) -> InputError:
    first = error.errors()[0]
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "scenario")
    reason = first["msg"].removeprefix("Value error, ")
    return InputError(f"The value of “{field[:40]}” cannot be used. {reason[:1].upper()}{reason[1:200]}.")


def make(kind: type[F], /, **fields: Any) -> F:
    """A part of a scenario from a user's values."""
    try:
        return kind(**fields)
    except ValidationError as error:
        raise explained(error) from None


def changed(part: F, /, **fields: Any) -> F:
    """A validated copy with some fields replaced."""
    return make(type(part), **{**dict(part), **fields})


def parse(value: object) -> Scenario:
    """A scenario from plain data, as JSON or YAML gives it."""
    try:
        return SCENARIO.validate_python(value)
    except ValidationError as error:
        raise explained(error) from None
