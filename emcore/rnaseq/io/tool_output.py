"""A salmon or kallisto run: its classes, its effective lengths and its own answer."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path, PureWindowsPath
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats, frozen
from emcore.errors import InputError, listed
from emcore.io.files import Source, read_text
from emcore.language import joined, tr
from emcore.language.notices import few, notice
from emcore.rnaseq.io import tool_reasons
from emcore.rnaseq.io.tool_files import (
    DAMAGED,
    ClassList,
    Estimates,
    read_bus,
    read_estimates,
    read_json,
    read_kallisto_classes,
    read_matrix_counts,
    read_pseudo_counts,
    read_salmon_classes,
)
from emcore.rnaseq.problem import Problem, Tool, weights_of

T = TypeVar("T")

SALMON = ("quant.sf", "eq_classes.txt", "meta_info.json")
KALLISTO_COUNTS = {  # each file of counts, with its file of classes and its reader
    "pseudoalignments.tsv": ("pseudoalignments.ec", read_pseudo_counts),
    "output.bus": ("matrix.ec", read_bus),
    "matrix.tcc.mtx": ("matrix.ec", read_matrix_counts),
}
KALLISTO = ("abundance.tsv", "pseudoalignments.ec", "matrix.ec", *KALLISTO_COUNTS)
OPTIONAL = ("transcripts.txt",)


@dataclass(frozen=True)
class _RunFiles:
    """A run's files by their standard names, with or without a prefix and .gz. A BUS file may have any name."""

    sources: Mapping[str, Source]

    @classmethod
    def of(cls, run: str | Path | Mapping[str, Source]) -> "_RunFiles":
        if not isinstance(run, Mapping):
            folder = Path(run).expanduser()
            if not folder.is_dir():
                raise InputError(
                    tr("{run} is not a folder. Give the output folder of a salmon or kallisto run.", run=run)
                )
            run = {str(path): path for path in (*folder.glob("*"), *folder.glob("aux*/*"))}
        sources: dict[str, Source] = {}
        other_buses: dict[str, Source] = {}
        for path, source in run.items():
            # A browser saves a second download as "quant (1).sf".
            given = re.sub(r" ?\(\d+\)", "", PureWindowsPath(path).name.lower()).removesuffix(".gz")
            # A file may sit beside its own gzip, and a Mac leaves ._ files beside real ones.
            if given.startswith(".") or f"{path}.gz" in run:
                continue
            for name in (name for name in SALMON + KALLISTO + OPTIONAL if given.endswith(name)):
                if name in sources:
                    raise InputError(tr("There is more than one {name}. Give the files of one run only.", name=name))
                sources[name] = source
            if given.endswith(".bus"):
                other_buses[path] = source
        if other_buses and "output.bus" not in sources:
            if len(other_buses) > 1:
                raise InputError(
                    tr("There is more than one BUS file: {files}. Give only one.", files=listed(other_buses))
                )
            [sources["output.bus"]] = other_buses.values()
        return cls(sources)

    def __contains__(self, name: str) -> bool:
        return name in self.sources

    def read(self, name: str, reader: Callable[[Source], T], advice: str = "") -> T:
        """A file's contents. An error names the file."""
        if name not in self:
            raise InputError(joined([tr("The file {name} is missing.", name=name), advice]))
        try:
            return reader(self.sources[name])
        except InputError as error:
            raise InputError(tr("In {file}: {error}", file=name, error=error)) from None


def read_run(run: str | Path | Mapping[str, Source]) -> Problem:
    """Every transcript of a run, in order. `run` is its folder, or its files by name: {"quant.sf": bytes, …}.

    Paired-end, bootstrapped and multi-lane runs load too. The files are checked against each other by their
    transcripts, classes and reads. The weights of salmon's --dumpEqWeights take the place of y / l̃, which shifts log L
    by a constant.
    """
    files = _RunFiles.of(run)
    salmon, kallisto = ([name for name in names if name in files] for names in (SALMON, KALLISTO))
    if salmon and kallisto:
        raise InputError(
            tr(
                "{salmon_file} is from salmon and {kallisto_file} from kallisto. Give the files of one run only.",
                salmon_file=salmon[0],
                kallisto_file=kallisto[0],
            )
        )
    if not salmon and not kallisto:
        raise InputError(
            tr(
                "There is no salmon or kallisto run here. From salmon, give quant.sf and aux_info/eq_classes.txt.gz. "
                "From kallisto, give abundance.tsv, with matrix.ec and output.bus or pseudoalignments.ec and .tsv."
            )
        )
    return _salmon_run(files) if salmon else _kallisto_run(files)


def _salmon_run(files: _RunFiles) -> Problem:
    own = files.read(
        "quant.sf", read_estimates, tr("It holds the effective lengths, and is in salmon's output folder.")
    )
    advice = tr("salmon writes it to aux_info, as eq_classes.txt.gz, when run with --dumpEq or --dumpEqWeights.")
    names, classes = files.read("eq_classes.txt", read_salmon_classes, advice)
    if _has_bins(classes, names, own):
        classes = classes.without_bins()
    if classes.members.max(initial=0) >= len(names):
        raise InputError(tr("In {file}: {error}", file="eq_classes.txt", error=tr(DAMAGED)))
    classes = _without_decoys(classes, names, own.names)
    reads, rounding = classes.counts.sum(), 1e-3 * len(names) + 1e-4 * classes.counts.sum() + 1
    if abs(own.counts.sum() - reads) > rounding:
        raise _mixed_runs_error(
            tr(
                "quant.sf and eq_classes.txt are not from the same run: "
                "one has {estimated:,.0f} reads and the other {reads:,.0f}.",
                estimated=own.counts.sum(),
                reads=reads,
            )
        )
    info = files.read("meta_info.json", read_json) if "meta_info.json" in files else {}
    if info.get("num_valid_targets", len(names)) not in (len(names), len(own.names)):
        raise _mixed_runs_error(
            tr("meta_info.json and quant.sf are not from the same run: they have different numbers of transcripts.")
        )

    reasons = [tool_reasons.STOPS_EARLY.format(tool="salmon")]
    if info.get("opt_type") == "vb":
        reasons.append(tool_reasons.USED_BAYES)
    elif info.get("opt_type") != "em":
        reasons.append(tool_reasons.MAY_USE_BAYES)
    if classes.weights is None:
        reasons.append(tool_reasons.HIDES_WEIGHTS)
    return _problem_of(own, classes, "salmon", reasons, "quant.sf", "eq_classes.txt")


def _has_bins(classes: ClassList, names: tuple[str, ...], own: Estimates) -> bool:
    """Whether each class lists n transcripts and then their n range bins, as salmon 0.14 does without saying so.

    A bin is the whole part of a transcript's share of the read times ⌊√n⌋ + 4, unless the run changed the 4.
    """
    if classes.weights is not None or (classes.sizes % 2).any() or not classes.sizes.all():
        return False
    halved, starts = classes.without_bins(), np.cumsum(classes.sizes) - classes.sizes
    if halved.members.max() >= len(names):
        return False
    possible = np.bincount(halved.members, np.repeat(halved.counts, halved.sizes), len(names))
    by_name = dict(zip(names, possible.tolist(), strict=True))
    if _exceeds_possible(
        own.counts, np.array([by_name.get(name, 0) for name in own.names]), classes.counts.sum()
    ).any():
        return False
    # Transcripts alone would be in range, and rise within each class.
    rising = np.delete(np.diff(classes.members), starts[1:] - 1) > 0
    bins = np.add.reduceat(classes.members, starts) - np.add.reduceat(halved.members, starts // 2)
    rounded_off = np.sqrt(halved.sizes).astype(int) + 4 - bins
    usual_bins = ((rounded_off >= 0) & (rounded_off <= halved.sizes)).all()
    return bool(usual_bins or not rising.all() or classes.members.max() >= len(names))


def _without_decoys(classes: ClassList, names: tuple[str, ...], quantified: tuple[str, ...]) -> ClassList:
    """The classes, numbered as in quant.sf. The class file may also name decoys, which no class uses."""
    known = set(quantified)
    kept = np.array([name in known for name in names])
    only_decoys = len(names) > len(quantified) == kept.sum() and kept[classes.members].all()
    _check_names(quantified, tuple(compress(names, kept)) if only_decoys else names, "quant.sf", "eq_classes.txt")
    return classes._replace(members=(np.cumsum(kept) - 1)[classes.members])


def _exceeds_possible(counts: Floats, possible: Floats, reads: float) -> NDArray[np.bool_]:
    """Whether a tool gave each transcript clearly more reads than fit it."""
    return counts > 1.05 * possible + 0.01 * reads**0.5 + 1


def _kallisto_run(files: _RunFiles) -> Problem:
    advice = tr(
        "It holds the effective lengths. Run kallisto quant on the same reads, and put it with the other files."
    )
    own = files.read("abundance.tsv", read_estimates, advice)
    if "transcripts.txt" in files:
        names = tuple(files.read("transcripts.txt", read_text).split())
        _check_names(own.names, names, "abundance.tsv", "transcripts.txt")
    # Each command numbers the classes in its own way, so counts go only with the class file from the same command.
    counted = max(KALLISTO_COUNTS, key=lambda name: (name in files, KALLISTO_COUNTS[name][0] in files))
    listing, reader = KALLISTO_COUNTS[counted]
    if counted not in files:
        raise InputError(
            tr(
                "The counts of the classes are missing, and kallisto quant does not write them. On the same reads, "
                "run kallisto bus -x bulk (with --paired for pairs), and add output.bus and matrix.ec. "
                "With an old kallisto, run kallisto pseudo, and add pseudoalignments.tsv and .ec."
            )
        )
    ids, reads, expected, pooled = files.read(counted, reader)
    sizes, members = files.read(
        listing, read_kallisto_classes, tr("It lists the classes that {counted} counts.", counted=counted)
    )
    if not reads.any():
        raise InputError(tr("{counted} counts no reads. Check the run's index and its reads.", counted=counted))
    if ids.max() >= len(sizes) or expected not in (None, len(sizes)):
        raise _mixed_runs_error(
            tr(
                "{counted} and {listing} are not from the same run: they have different numbers of classes.",
                counted=counted,
                listing=listing,
            )
        )
    if members.max() >= len(own.names):
        raise _mixed_runs_error(
            tr(
                "abundance.tsv and {listing} are not from the same run: "
                "the classes use more transcripts than the {transcripts:,} listed.",
                listing=listing,
                transcripts=len(own.names),
            )
        )

    reasons, theirs, ours = [tool_reasons.STOPS_EARLY.format(tool="kallisto")], own.counts.sum(), reads.sum()
    if pooled and theirs < 0.9 * ours:
        raise InputError(
            tr("{counted} holds several samples or cells. Run kallisto bus -x bulk on one sample.", counted=counted)
        )
    if theirs < ours / 3:
        raise _mixed_runs_error(
            tr(
                "abundance.tsv and {counted} are not from the same run: "
                "the estimates add up to {theirs:,.0f} reads, and the classes hold {ours:,.0f}.",
                counted=counted,
                theirs=theirs,
                ours=ours,
            )
        )
    if abs(theirs - ours) > 1e-5 * ours + 0.5:
        reasons.append(tool_reasons.DROPS_READS.format(theirs=f"{theirs:,.0f}", ours=f"{ours:,.0f}"))
    classes = ClassList(sizes, members, frozen(np.bincount(ids, reads, len(sizes))))
    return _problem_of(own, classes, "kallisto", reasons, "abundance.tsv", counted)


def _problem_of(own: Estimates, classes: ClassList, tool: str, reasons: list[str], *files: str) -> Problem:
    """The problem that a tool's estimates and classes describe. `files` names their two files, for an error."""
    kept = own.effective_lengths > 0
    weights = weights_of(classes.sizes, classes.members, np.where(kept, own.effective_lengths, 1), classes.weights)
    notices = list(own.notices)
    if not kept.all():
        notices.append(
            notice(
                "Left out for having an effective length of 0: {names}.",
                names=few(compress(own.names, ~kept), most=20),
            )
        )
        weights = weights[:, kept]
        lengths, effective, counted = (
            frozen(column[kept]) for column in (own.lengths, own.effective_lengths, own.counts)
        )
        own = Estimates(tuple(compress(own.names, kept)), lengths, effective, counted)
    weights.eliminate_zeros()
    used = (classes.counts > 0) & (np.diff(weights.indptr) > 0)
    if not used.any():
        raise InputError(
            tr("No read matched a transcript in this {tool} run. Check its index and its reads.", tool=tool)
        )
    weights, counts, names = weights[used], classes.counts[used], tuple(own.names)
    weights.sum_duplicates()
    possible = counts @ (weights > 0)
    if (over := np.flatnonzero(_exceeds_possible(own.counts, possible, counts.sum()))).size:
        k = over[0]
        raise _mixed_runs_error(
            tr(
                "{files} are not from the same run: "
                "{name} has {reads:,.0f} reads in one, and only {possible:,.0f} can fit it.",
                files=listed(files),
                name=names[k],
                reads=own.counts[k],
                possible=possible[k],
            )
        )
    answer = Tool(tool, own.counts, " ".join(reasons))
    return Problem(names, own.lengths, own.effective_lengths, weights, frozen(counts), (), tuple(notices), answer)


def _mixed_runs_error(sentence: str) -> InputError:
    return InputError(joined([sentence, tr("Give the files of one run.")]))


def _check_names(ours: tuple[str, ...], theirs: tuple[str, ...], *files: str) -> None:
    """Refuse two `files` whose lists of transcripts differ."""
    if len(ours) != len(theirs):
        raise _mixed_runs_error(
            tr(
                "{files} are not from the same run: one has {one:,} transcripts and the other {other:,}.",
                files=listed(files),
                one=len(ours),
                other=len(theirs),
            )
        )
    if ours != theirs:
        if sorted(ours) == sorted(theirs):
            raise InputError(
                tr("{files} list the transcripts in different orders. Use them as first written.", files=listed(files))
            )
        a, b = next((a, b) for a, b in zip(ours, theirs, strict=True) if a != b)
        raise _mixed_runs_error(
            tr("{files} are not from the same run: one has {a} where the other has {b}.", files=listed(files), a=a, b=b)
        )
