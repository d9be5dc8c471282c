"""The RNA-seq lab's scenario. These fields are the stored format."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from emcore import em, limits
from emcore.language import tr
from emcore.scenario import Amount, Frozen, Name, Scenario, Seed, Share, Whole, same_size

Ticks = Annotated[str, Field(pattern="^[01]*$", max_length=limits.TYPED_NAMES)]


def _as_ticks_if_possible(row: tuple[float, ...]) -> tuple[float, ...] | str:
    return "".join(f"{weight:.0f}" for weight in row) if set(row) <= {0, 1} else row


# "101" fits the first and third transcripts, and (1, 0, 0.1) fits the third a tenth as well.
Fits = Annotated[
    Annotated[Ticks, Tag("fits")] | Annotated[tuple[Share, ...], AfterValidator(_as_ticks_if_possible), Tag("weights")],
    Discriminator(lambda row: "weights" if isinstance(row, list | tuple) else "fits"),
]


class Matrix(Frozen):
    """A compatibility matrix, typed in."""

    kind: Literal["matrix"] = "matrix"
    names: tuple[Name, ...] = Field(max_length=limits.TYPED_NAMES)
    lengths: tuple[Amount, ...]
    read_length: Whole
    reads: tuple[Name, ...]
    fits: tuple[Fits, ...] = Field(max_length=limits.TYPED_ROWS)
    counts: tuple[Amount, ...]
    truth: tuple[Amount, ...] | None = None  # copy numbers, where they are known

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        same_size(self.names, self.lengths, self.truth, *self.fits)
        same_size(self.reads, self.fits, self.counts)
        return self


class GeneRecipe(Frozen):
    """The recipe for simulated reads."""

    kind: Literal["gene"] = "gene"
    names: tuple[Name, ...] = Field(max_length=limits.TYPED_NAMES)
    exons: tuple[Whole, ...] = Field(max_length=limits.TYPED_NAMES)
    has: tuple[Ticks, ...]  # "101" has the first and third exons
    copies: tuple[Amount, ...]
    read_length: Whole
    reads: int = Field(ge=0, le=limits.SIMULATED_READS)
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


class UploadedGroup(Frozen):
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
    truth: tuple[Amount, ...] | None = None  # copy numbers, where they are known

    @model_validator(mode="after")
    def _is_a_matrix(self) -> Self:
        same_size(self.names, self.lengths, self.effective_lengths, self.exons, self.tool.counts if self.tool else None)
        same_size(self.names, self.truth)
        same_size(self.sizes, self.counts)
        same_size(range(sum(self.sizes)), self.members, self.weights)
        empty = 0 in self.sizes or 0 in self.lengths or 0 in (self.weights or ())
        backwards = any(begin >= end for blocks in self.exons or () for begin, end in blocks)
        if empty or backwards or max(self.members, default=0) >= len(self.names):
            raise ValueError(tr("its transcripts and classes do not belong together"))
        return self


class RealGene(Frozen):
    kind: Literal["example"] = "example"
    name: Literal["ugt3a2"] = "ugt3a2"


Data = Matrix | GeneRecipe | UploadedGroup | RealGene


class RnaSeqScenario(Scenario):
    drawn_only: ClassVar[set[str]] = {"form", "reveal"}

    lab: Literal["rnaseq"] = "rnaseq"
    data: Data = Field(discriminator="kind")
    start: Literal["alpha", "rho"] | tuple[Amount, ...] = "alpha"  # which shares start equal, or α itself
    until: em.Until = "parameters"
    tol: Share = 1e-6
    max_iter: int = Field(default=1000, ge=0, le=limits.RNASEQ_LAB_ITERATIONS)
    jump: bool = False  # whether a run that EM leaves short of the maximum ends with a jump there
    form: Literal["alpha", "rho"] = "alpha"
    reveal: bool = False
