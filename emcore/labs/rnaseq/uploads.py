"""A user's RNA-seq files as one fitted transcriptome, and the scenario data of a transcript's group in it."""

import sys
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, NonNegativeInt

from emcore import limits, rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, frozen, normalised
from emcore.errors import InputError
from emcore.io.packing import Names, pack, unpack
from emcore.io.records import short_names
from emcore.labs.rnaseq.run import classes_of, y_of
from emcore.labs.rnaseq.scenario import Matrix, UploadedGroup
from emcore.language import phrase, tr
from emcore.language.notices import Facts, few, notice, stored, together, worded
from emcore.player.panel import rounded
from emcore.progress import Progress, part
from emcore.rnaseq.io.gtf import Features
from emcore.rnaseq.problem import Problem, Tool, weights_of

MOST_EDITED = 12, 200  # transcripts and rows of a table that opens in the editor
SHRINKING = {  # how to bring each kind of file under the limit on an upload
    "run": phrase("To shrink a BUS file, run bustools sort on it. Any of the files may be compressed with gzip."),
    "reads": phrase(
        "To shrink the reads, compress them with gzip, or keep only the first million. "
        "For a whole sample, run salmon or kallisto and load its output."
    ),
    "table": phrase("To shrink a table, give equal rows once, with a column named count."),
    "gtf": phrase("To shrink a GTF file, keep only its exon lines (grep -w exon) and compress it with gzip."),
}
STORED_ARRAYS = {
    **dict.fromkeys(("full_names", "class_names", "gene_names", "transcript_names"), "u1"),
    **dict.fromkeys(("sizes", "members"), "<i4"),
    **dict.fromkeys(("exon_counts", "exons"), "<i8"),
    **dict.fromkeys(("lengths", "effective_lengths", "weights", "reads", "fitted", "tool_counts", "truth"), "<f8"),
}


class _Facts(BaseModel):
    """What is stored beside the arrays."""

    notices: tuple[str | Facts, ...]
    tool: tuple[str, str] | None  # its name, and why its counts can differ
    unmatched: NonNegativeInt
    log_likelihood: float
    converged: bool


@dataclass(frozen=True, eq=False)
class Transcriptome:
    """A whole upload and its fit. A transcript is given by its column in `fit.problem`."""

    fit: rnaseq.Fit  # with names shortened for the screen
    full_names: Names
    stored_notices: tuple[str | Facts, ...]
    annotation: Features | None  # of these transcripts alone

    @property
    def notices(self) -> tuple[str, ...]:
        """In the present language, since users of different languages can share an upload."""
        return worded(self.stored_notices)

    def matches(self, query: str, most: int = 50) -> list[int]:
        """The transcripts whose ID, name or gene's name holds the query.

        Exact matches come first, then transcripts that share reads, and then those with the most reads.
        """
        problem, query = self.fit.problem, query.strip().casefold()
        sharing = problem.weights_by_transcript @ (problem.counts * (np.diff(problem.weights.indptr) > 1)) > 0
        order = np.lexsort((-self.fit.counts, ~sharing)).tolist()
        if not query:
            return order[:most]
        known = (self.annotation.gene_names, self.annotation.transcript_names) if self.annotation else ()
        names = [f"|{'|'.join(own)}|".casefold() for own in zip(self.full_names, *known, strict=True)]
        return sorted((k for k in order if query in names[k]), key=lambda k: f"|{query}|" not in names[k])[:most]

    def label(self, transcript: int) -> str:
        """A transcript in a list: its gene's name, its own name, its ID and its reads."""
        short, full = self.fit.names[transcript], self.full_names[transcript]
        gene, name = "", full.split("|")[4] if short != full and full.count("|") > 3 else ""  # as GENCODE has it
        if self.annotation:
            gene, name = self.annotation.gene_names[transcript], self.annotation.transcript_names[transcript] or name
        if name.startswith(f"{gene}-"):  # GNB1-202 names its gene already
            gene = ""
        names = " ".join(filter(None, [gene[:30], name[:30], short[:60]]))
        if not self.has_reads(transcript):
            return tr("{name} (no reads)", name=names)
        return tr("{name} ({reads:,.1f} reads)", name=names, reads=self.fit.counts[transcript])

    def has_reads(self, transcript: int) -> bool:
        """Whether any read fits the transcript. If none does, its count is 0 and its group has nothing to run."""
        return bool(self._fitted_by_reads[transcript])

    @cached_property
    def _fitted_by_reads(self) -> NDArray[np.bool_]:
        return self.fit.problem.weights_by_transcript @ self.fit.problem.counts > 0

    def quant_sf(self) -> str:
        return rnaseq.quant_sf(replace(self.fit, problem=replace(self.fit.problem, names=tuple(self.full_names))))

    def group(self, transcript: int) -> UploadedGroup:
        group = rnaseq.group_of(self.fit.problem, transcript)
        exons = self.annotation.gene(group.transcripts.tolist()) if self.annotation else None
        return classes_of(group.problem, int(np.searchsorted(group.transcripts, transcript)), exons)

    def holds(self, data: UploadedGroup, group: Callable[[int], UploadedGroup] | None = None) -> bool:
        """Whether this is one of the upload's groups, with the very same reads. `group` is a cached `self.group`."""
        names, searched = self.fit.names, dict(enumerate(data.names)).get(data.focus)
        return searched in names and (group or self.group)(names.index(searched)) == data

    @cached_property
    def nbytes(self) -> int:
        """The memory that this holds: its arrays, and its strings with Python's overhead."""
        fit, problem, weights = self.fit, self.fit.problem, self.fit.problem.weights
        arrays: list[NDArray | Names | Features | None] = [fit.counts, fit.alpha, fit.rho, self._fitted_by_reads]
        arrays += [problem.lengths, problem.effective_lengths, problem.counts, problem.truth]
        arrays += [weights.data, weights.indices, weights.indptr, self.full_names]
        arrays += [problem.tool.counts if problem.tool else None, self.annotation]
        texts = problem.names, problem.class_names, self.notices
        strings = sum(sys.getsizeof(some) + sum(map(sys.getsizeof, some)) for some in texts)
        return strings + sum(array.nbytes for array in arrays if array is not None)

    def to_bytes(self) -> bytes:
        """Everything, compressed. The same upload always gives the same bytes."""
        fit, problem, weights, features = self.fit, self.fit.problem, self.fit.problem.weights, self.annotation
        facts = _Facts(
            notices=self.stored_notices,
            tool=(problem.tool.name, problem.tool.reason) if problem.tool else None,
            unmatched=problem.unmatched,
            log_likelihood=fit.log_likelihood,
            converged=fit.converged,
        )
        usual_weights = np.array_equal(weights.data, 1 / problem.effective_lengths[weights.indices])
        arrays = {
            "full_names": self.full_names.letters,
            "class_names": Names.of(problem.class_names).letters,
            "gene_names": features.gene_names.letters if features else (),
            "transcript_names": features.transcript_names.letters if features else (),
            "sizes": np.diff(weights.indptr),
            "members": weights.indices,
            "exon_counts": np.diff(features.edges) if features else (),
            "exons": features.exons if features else (),
            "lengths": problem.lengths,
            "effective_lengths": problem.effective_lengths,
            "weights": () if usual_weights else weights.data,
            "reads": problem.counts,
            "fitted": fit.counts,
            "tool_counts": problem.tool.counts if problem.tool else (),
            "truth": () if problem.truth is None else problem.truth,
        }
        return pack(facts.model_dump(), arrays, STORED_ARRAYS)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Transcriptome":
        """The inverse of `to_bytes`, without fitting again. Damaged bytes raise InputError."""
        try:
            head, arrays = unpack(data, STORED_ARRAYS)
            _require(all(np.isfinite(array).all() and (array >= 0).all() for array in arrays.values()))
            facts, names = _Facts.model_validate(head), Names.from_letters(arrays["full_names"])
            problem, counts = _stored_problem(names, facts, arrays), arrays["fitted"]
            _require(len(counts) == len(names))
            alpha = frozen(normalised(counts))
            rho = frozen(rnaseq.to_rho(alpha, problem.effective_lengths))
            fit = rnaseq.Fit(problem, counts, alpha, rho, facts.log_likelihood, facts.converged)
            return cls(fit, names, facts.notices, _stored_features(len(names), arrays))
        except (ValueError, TypeError, IndexError, OverflowError, zlib.error):
            raise InputError(tr("The saved copy of your upload is damaged. Load its files again.")) from None


def _require(consistent: object) -> None:
    if not consistent:
        raise ValueError("The stored parts do not belong together.")


def _stored_problem(names: Names, facts: _Facts, arrays: Mapping[str, NDArray]) -> Problem:
    lengths, effective, reads = arrays["lengths"], arrays["effective_lengths"], arrays["reads"]
    sizes, members, class_names = arrays["sizes"], arrays["members"], tuple(Names.from_letters(arrays["class_names"]))
    _require(len(names) == len(lengths) == len(effective) and effective.all())
    _require(len(arrays["tool_counts"]) == (len(names) if facts.tool else 0))
    _require(len(arrays["truth"]) in (0, len(names)))
    _require(len(sizes) == len(reads) and len(class_names) in (0, len(reads)))
    _require(sizes.all() and sizes.sum() == len(members) and members.max() < len(names))
    own_weights: Floats | None = arrays["weights"].copy() if arrays["weights"].size else None
    weights = weights_of(sizes, members, effective, own_weights)
    tool = Tool(facts.tool[0], arrays["tool_counts"], facts.tool[1]) if facts.tool else None
    return Problem(
        short_names(names),
        lengths,
        effective,
        weights,
        reads,
        class_names,
        tool=tool,
        unmatched=facts.unmatched,
        truth=arrays["truth"] if arrays["truth"].size else None,
    )


def _stored_features(transcripts: int, arrays: Mapping[str, NDArray]) -> Features | None:
    if not arrays["exon_counts"].size:
        return None
    edges, exons = np.concatenate([[0], np.cumsum(arrays["exon_counts"])]), arrays["exons"].reshape(-1, 3)
    genes, names = Names.from_letters(arrays["gene_names"]), Names.from_letters(arrays["transcript_names"])
    _require(transcripts == len(edges) - 1 == len(genes) == len(names))
    _require(edges[-1] == len(exons) and (exons[:, 1] < exons[:, 2]).all())
    return Features(edges, exons, genes, names)


def load(kind: str, files: Mapping[str, bytes], gtf: bytes | None, progress: Progress) -> Transcriptome | Matrix:
    """`kind` is "run", "reads" (the files "transcripts" and "reads") or "table". A small table comes back editable.

    A GTF file that cannot be used costs only a notice.
    """
    for data in files.values():
        _check_size(data, kind)
    fitting = part(progress, 0, 1 if gtf is None else 0.7)
    if kind == "run":
        problem = rnaseq.read_run(files)
    elif kind == "reads":
        problem = rnaseq.pseudoalign(files["transcripts"], files["reads"], part(fitting, 0, 0.8))
    else:
        problem = rnaseq.read_table(files["table"])
        if len(problem.names) <= MOST_EDITED[0] and len(problem.counts) <= MOST_EDITED[1] and not problem.notices:
            truth = None if problem.truth is None else rounded(problem.truth, 12).tolist()
            shape = {"names": problem.names, "lengths": problem.lengths.tolist(), "read_length": 1}
            rows = {"reads": problem.class_names, "fits": y_of(problem).tolist(), "counts": problem.counts.tolist()}
            return sc.make(Matrix, **shape, **rows, truth=truth)
    fit = rnaseq.fit(replace(problem, names=short_names(problem.names)), part(fitting, 0.8, 1))
    features, about_gtf = (None, ()) if gtf is None else _annotated(problem.names, gtf, part(progress, 0.7, 1))
    # The copy of the fit leaves behind the diagnostics that its notices needed.
    return Transcriptome(replace(fit), Names.of(problem.names), stored([*fit.notices, *about_gtf]), features)


def load_as_bytes(kind: str, files: Mapping[str, bytes], gtf: bytes | None, progress: Progress) -> bytes | Matrix:
    """As `load`, with a transcriptome in the form that a tab holds."""
    result = load(kind, files, gtf, progress)
    return result if isinstance(result, Matrix) else result.to_bytes()


def _check_size(data: bytes, kind: str) -> None:
    if len(data) > limits.UPLOAD_BYTES:
        too_large = notice("An uploaded file can have at most {most:,.0f} MB.", most=limits.UPLOAD_BYTES / 2**20)
        raise InputError(together(too_large, notice(SHRINKING[kind])))


def _annotated(names: tuple[str, ...], gtf: bytes, progress: Progress) -> tuple[Features | None, tuple[str, ...]]:
    """What a GTF file says about these transcripts, and notices about it."""
    try:
        _check_size(gtf, "gtf")
        annotation = rnaseq.read_gtf(gtf, progress)
    except InputError as error:
        return None, (together(notice("The GTF file could not be used, so no exons are drawn."), error.args[0]),)
    features, notices = annotation.of(names), []
    if not features.exons.size:
        return None, (notice("None of the transcripts is in the GTF file, so no exons are drawn."),)
    if absent := np.flatnonzero(np.diff(features.edges) == 0).tolist():
        notices.append(
            notice("The GTF file has no exons for {names}.", names=few(short_names(names[k] for k in absent)))
        )
    if annotation.scattered and (scattered := [name for name in names if annotation.row(name) in annotation.scattered]):
        notices.append(
            notice(
                "The GTF file puts {names} on more than one chromosome. Only the exons on the first are drawn.",
                names=few(short_names(scattered)),
            )
        )
    return features, tuple(notices)
