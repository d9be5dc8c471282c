"""A salmon or kallisto run: its classes, its effective lengths and its own answer."""

import json
import struct
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TypeVar

import numpy as np

from emcore import limits
from emcore.arrays import Floats, Ints, frozen
from emcore.errors import InputError, listed
from emcore.files import Source, read_bytes, read_text
from emcore.records import short_names
from emcore.rnaseq.problem import Problem, Tool, check_distinct, weights_of
from emcore.tables import read_cells

T = TypeVar("T")

SALMON = ("quant.sf", "eq_classes.txt", "meta_info.json")
KALLISTO = ("abundance.tsv", "pseudoalignments.ec", "pseudoalignments.tsv", "matrix.ec", "output.bus")
OPTIONAL = ("transcripts.txt",)
BUS_RECORD = np.dtype([("barcode", "<u8"), ("umi", "<u8"), ("class", "<i4"), ("count", "<u4"), ("flags", "<u8")])
DAMAGED = "It is cut short or damaged. Copy it again from the run."
EARLY = "stops once no count moves by more than 1% in an iteration, which is short of the maximum."


class Estimates(NamedTuple):
    names: tuple[str, ...]
    lengths: Floats
    effective_lengths: Floats
    counts: Floats


class Classes(NamedTuple):
    sizes: Ints  # (F,)
    members: Ints  # each class's transcripts, end to end
    counts: Floats  # (F,)
    weights: Floats | None = None  # one for each member


@dataclass(frozen=True)
class Files:
    """A run's files by their standard names."""

    sources: Mapping[str, Source]

    @classmethod
    def of(cls, run: str | Path | Mapping[str, Source]) -> "Files":
        if not isinstance(run, Mapping):
            folder = Path(run).expanduser()
            if not folder.is_dir():
                raise InputError(f"{run} is not a folder. Give the output folder of a salmon or kallisto run.")
            run = {str(path): path for path in (*folder.glob("*"), *folder.glob("aux*/*"))}
        sources: dict[str, Source] = {}
        for path, source in run.items():
            given = PureWindowsPath(path).name.lower().removesuffix(".gz")
            for name in (name for name in SALMON + KALLISTO + OPTIONAL if given.endswith(name)):
                # A file may sit beside its own gzip, and a Mac leaves ._ files beside real ones.
                if given.startswith(".") or f"{path}.gz" in run:
                    continue
                if name in sources:
                    raise InputError(f"There is more than one {name}. Give the files of one run only.")
                sources[name] = source
        return cls(sources)

    def __contains__(self, name: str) -> bool:
        return name in self.sources

    def read(self, name: str, reader: Callable[[Source], T], advice: str = "") -> T:
        """A file's contents. An error names the file."""
        if name not in self:
            raise InputError(f"The file {name} is missing. {advice}")
        try:
            return reader(self.sources[name])
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None


def read_run(run: str | Path | Mapping[str, Source]) -> Problem:
    """Every transcript of a run, in order. `run` is its folder, or its files by name: {"quant.sf": bytes, …}."""
    files = Files.of(run)
    salmon, kallisto = ([name for name in names if name in files] for names in (SALMON, KALLISTO))
    if salmon and kallisto:
        raise InputError(f"{salmon[0]} is from salmon and {kallisto[0]} from kallisto. Give the files of one run only.")
    if not salmon and not kallisto:
        raise InputError(
            "There is no salmon or kallisto run here. From salmon, give quant.sf and aux_info/eq_classes.txt.gz. "
            "From kallisto, give abundance.tsv, with matrix.ec and output.bus or pseudoalignments.ec and .tsv."
        )
    return salmon_run(files) if salmon else kallisto_run(files)


def salmon_run(files: Files) -> Problem:
    own = files.read("quant.sf", read_estimates, "It holds the effective lengths, and is in salmon's output folder.")
    advice = "salmon writes it to aux_info, as eq_classes.txt.gz, when run with --dumpEq or --dumpEqWeights."
    names, classes = files.read("eq_classes.txt", read_salmon_classes, advice)
    check_names(own.names, names, "quant.sf", "eq_classes.txt")
    reads, rounding = classes.counts.sum(), 1e-3 * len(names) + 1e-4 * classes.counts.sum() + 1
    if abs(own.counts.sum() - reads) > rounding:
        raise apart("quant.sf", "eq_classes.txt", f"one has {own.counts.sum():,.0f} reads and the other {reads:,.0f}")
    info = files.read("meta_info.json", read_json) if "meta_info.json" in files else {}
    if info.get("num_valid_targets", len(names)) != len(names):
        raise apart("meta_info.json", "quant.sf", "they have different numbers of transcripts")

    reasons = [f"salmon {EARLY}"]
    if info.get("opt_type") != "em":
        used = "It used" if info.get("opt_type") == "vb" else "Unless run with --useEM, it uses"
        reasons.append(f"{used} variational Bayes in place of EM, which pushes small counts towards 0.")
    if classes.weights is None:
        reasons.append(
            "It can also weigh each read by how well it aligns, and writes those weights only with --dumpEqWeights."
        )
    return assembled(own, classes, "salmon", reasons, "quant.sf", "eq_classes.txt")


def kallisto_run(files: Files) -> Problem:
    advice = "It holds the effective lengths. Run kallisto quant on the same reads, and put it with the other files."
    own = files.read("abundance.tsv", read_estimates, advice)
    if "transcripts.txt" in files:
        names = tuple(files.read("transcripts.txt", read_text).split())
        check_names(own.names, names, "abundance.tsv", "transcripts.txt")
    # Each command numbers the classes in its own way, so counts go only with the class file from the same command.
    if "pseudoalignments.tsv" in files and ("pseudoalignments.ec" in files or "output.bus" not in files):
        counted, listing = "pseudoalignments.tsv", "pseudoalignments.ec"
        ids, reads = files.read(counted, read_pseudo_counts)
    else:
        counted, listing = "output.bus", "matrix.ec"
        advice = (
            "kallisto quant writes no classes. Run kallisto bus on the same reads and add its output.bus and "
            "matrix.ec, or kallisto pseudo and add its pseudoalignments.tsv and pseudoalignments.ec."
        )
        ids, reads = files.read(counted, read_bus, advice)
    sizes, members = files.read(listing, read_kallisto_classes, f"It lists the classes that {counted} counts.")
    if ids.max(initial=0) >= len(sizes) or (counted == "pseudoalignments.tsv" and len(ids) != len(sizes)):
        raise apart(
            counted, listing, f"one counts up to class {ids.max(initial=0):,} and the other lists {len(sizes):,}"
        )
    if members.max() >= len(own.names):
        raise apart("abundance.tsv", listing, f"the classes use more transcripts than the {len(own.names):,} listed")

    reasons, theirs, ours = [f"kallisto {EARLY}"], own.counts.sum(), reads.sum()
    totals = f"{theirs:,.0f} reads, and the classes hold {ours:,.0f}"
    if theirs < ours / 3:
        raise apart("abundance.tsv", counted, f"the estimates add up to {totals}")
    if abs(theirs - ours) > 1e-4 * ours + 0.5:
        reasons.append(
            f"Its estimates add up to {totals}: kallisto quant also drops matches on the wrong strand or, "
            "without --single-overhang, too near the end of a transcript."
        )
    classes = Classes(sizes, members, np.bincount(ids, reads, len(sizes)))
    return assembled(own, classes, "kallisto", reasons, "abundance.tsv", counted)


def assembled(own: Estimates, classes: Classes, tool: str, reasons: list[str], *files: str) -> Problem:
    weights = weights_of(classes.sizes, classes.members, own.effective_lengths, classes.weights)
    weights.eliminate_zeros()
    used = (classes.counts > 0) & (np.diff(weights.indptr) > 0)
    if not used.any():
        raise InputError(f"No read matched a transcript in this {tool} run. Check its index and its reads.")
    weights, counts, names = weights[used], classes.counts[used], short_names(own.names)
    weights.sum_duplicates()
    possible = counts @ (weights > 0)
    if (over := np.flatnonzero(own.counts > 1.05 * possible + 0.01 * counts.sum() ** 0.5 + 1)).size:
        k = over[0]
        raise apart(*files, f"{names[k]} has {own.counts[k]:,.0f} reads in one, and only {possible[k]:,.0f} can fit it")
    answer = Tool(tool, own.counts, " ".join(reasons))
    return Problem(names, own.lengths, own.effective_lengths, weights, frozen(counts), tool=answer)


def apart(*parts: str) -> InputError:
    return InputError("{} and {} are not from the same run: {}. Give the files of one run.".format(*parts))


def check_names(ours: tuple[str, ...], theirs: tuple[str, ...], *files: str) -> None:
    if len(ours) != len(theirs):
        raise apart(*files, f"one has {len(ours):,} transcripts and the other {len(theirs):,}")
    if ours != theirs:
        if sorted(ours) == sorted(theirs):
            raise InputError(f"{listed(files)} list the transcripts in different orders. Use them as first written.")
        raise apart(
            *files, next(f"one has {a} where the other has {b}" for a, b in zip(ours, theirs, strict=True) if a != b)
        )


def read_estimates(source: Source) -> Estimates:
    """salmon's quant.sf or kallisto's abundance.tsv."""
    table = read_cells(source)
    wanted = ("Name", "target_id"), ("Length",), ("EffectiveLength", "eff_length"), ("NumReads", "est_counts")
    columns = [table.find(*headings) for headings in wanted]
    if missing := [" or ".join(headings) for headings, found in zip(wanted, columns, strict=True) if not found]:
        raise InputError(f"There is no column {missing[0]}. Use the file as the tool wrote it.")
    limits.check(len(table.rows), limits.TRANSCRIPTS, "transcripts")
    names = tuple(row[columns[0][0]] for row in table.rows)
    check_distinct(names)
    values = table.numbers([found[0] for found in columns[1:]])
    if (wrong := np.flatnonzero((values < 0).any(axis=1) | (values[:, 1] == 0))).size:
        raise InputError(
            f"{listed(names[k] for k in wrong)} must have an effective length above 0, and no negative number."
        )
    return Estimates(names, *map(frozen, values.T))


def read_json(source: Source) -> dict[str, object]:
    try:
        info = json.loads(read_text(source))
    except json.JSONDecodeError:
        raise InputError(DAMAGED) from None
    return info if isinstance(info, dict) else {}


def ragged(text: str) -> tuple[Floats, Ints, Ints]:
    """All the numbers of a text, with the index of each line's first and how many it has. Empty lines are skipped."""
    letters = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    filled = letters > ord(" ")
    words = np.flatnonzero(filled[1:] & ~filled[:-1])
    edges = np.searchsorted(words, np.flatnonzero(letters == ord("\n")))
    try:
        with warnings.catch_warnings(action="error"):
            values = np.fromstring(text, sep=" ") if words.size else np.empty(0)
    except (ValueError, DeprecationWarning):
        raise InputError("It has text where the tool writes numbers. Use the file as the tool wrote it.") from None
    if len(values) != len(words) or not ((values >= 0) & (values < 2**53)).all():
        raise InputError(DAMAGED)
    sizes = np.diff(edges)
    return values, edges[:-1][sizes > 0], sizes[sizes > 0]


def whole_numbers(values: Floats) -> Ints:
    if (values % 1).any():
        raise InputError(DAMAGED)
    return values.astype(int)


def spans(starts: Ints, sizes: Ints) -> Ints:
    """start, start + 1, …, start + size − 1 for each start and size, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def read_salmon_classes(source: Source) -> tuple[tuple[str, ...], Classes]:
    """K, F, K names, then F lines of: size, transcripts, weights if they were asked for, and the count."""
    head = read_text(source).split(None, 2)
    if len(head) < 3 or not all(word.isdecimal() and len(word) < 12 for word in head[:2]):
        raise InputError("It does not begin with the numbers of transcripts and classes. Use it as salmon wrote it.")
    *names, lines = f"{head[2]}\n.".split(None, int(head[0]))
    values, starts, lengths = ragged(lines[:-1])
    sizes = whole_numbers(values[starts])
    weighted = bool((lengths == 2 * sizes + 2).all())
    if (len(names), len(sizes)) != (int(head[0]), int(head[1])) or not (weighted or (lengths == sizes + 2).all()):
        raise InputError(DAMAGED)
    members = whole_numbers(values[spans(starts + 1, sizes)])
    if members.max(initial=0) >= len(names):
        raise InputError(DAMAGED)
    weights = values[spans(starts + 1 + sizes, sizes)] if weighted else None
    return tuple(names), Classes(sizes, members, values[starts + lengths - 1], weights)


def read_kallisto_classes(source: Source) -> tuple[Ints, Ints]:
    """Lines of: the class's number, and its transcripts with commas between."""
    values, starts, lengths = ragged(read_text(source).replace(",", " ").replace('"', " "))
    if not len(starts) or (values[starts] != np.arange(len(starts))).any() or (lengths < 2).any():
        raise InputError(DAMAGED)
    return lengths - 1, whole_numbers(np.delete(values, starts))


def read_pseudo_counts(source: Source) -> tuple[Ints, Floats]:
    """Lines of: the class's number and its reads."""
    values, _, lengths = ragged(read_text(source))
    if (lengths != 2).any():
        raise InputError("Each line must have a class and a count, with a tab between. Use it as kallisto wrote it.")
    return whole_numbers(values[::2]), values[1::2]


def read_bus(source: Source) -> tuple[Ints, Floats]:
    """The class and the count of each record."""
    data = read_bytes(source)
    if not data.startswith(b"BUS\0") or len(data) < 20:
        raise InputError("It is not a plain BUS file. Use the output.bus that kallisto bus wrote, not compressed.")
    start = 20 + struct.unpack_from("<I", data, 16)[0]
    if start > len(data) or (len(data) - start) % BUS_RECORD.itemsize:
        raise InputError(DAMAGED)
    records = np.frombuffer(data, BUS_RECORD, offset=start)
    if (records["class"] < 0).any():
        raise InputError(DAMAGED)
    if (records["barcode"] != records["barcode"][:1]).any():
        raise InputError("It holds several samples or cells. Run kallisto bus on one bulk sample.")
    return records["class"], records["count"].astype(float)
