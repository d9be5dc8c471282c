"""A user's RNA-seq files as one fitted transcriptome, and the scenario data of a transcript's group in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from emcore import rnaseq
from emcore import scenario as sc
from emcore.progress import Progress, part
from emcore.records import short_names
from emcore.runs import classes_of

MOST_EDITED = 12, 200  # transcripts and rows of a table that opens in the editor


@dataclass(frozen=True, eq=False)
class Transcriptome:
    fit: rnaseq.Fit  # with names shortened for the screen
    full_names: tuple[str, ...]
    notices: tuple[str, ...]
    annotation: rnaseq.Annotation | None

    def matches(self, query: str, most: int = 50) -> list[int]:
        """The transcripts whose names hold the query: first those that share reads, then by their counts."""
        problem, query = self.fit.problem, query.strip().casefold()
        sharing = problem.weights_by_transcript @ (problem.counts * (np.diff(problem.weights.indptr) > 1)) > 0
        order = np.lexsort((-self.fit.counts, ~sharing)).tolist()
        found = [k for k in order if query in self.full_names[k].casefold()] if query else order
        return sorted(found[:1000], key=lambda k: problem.names[k].casefold() != query)[:most]

    def label(self, transcript: int) -> str:
        """A transcript in a list. The fifth field of a GENCODE header is its gene's name and number."""
        name, full = self.fit.names[transcript], self.full_names[transcript]
        known_as = full.split("|")[4:5] if name != full else []
        return f"{' '.join([*known_as, name])[:60]} ({self.fit.counts[transcript]:,.1f} reads)"

    def quant_sf(self) -> str:
        return rnaseq.quant_sf(replace(self.fit, problem=replace(self.fit.problem, names=self.full_names)))

    def group(self, transcript: int) -> sc.Classes:
        group = rnaseq.group_of(self.fit.problem, transcript)
        exons = self.annotation and self.annotation.gene(group.problem.names)
        return classes_of(group.problem, int(np.searchsorted(group.transcripts, transcript)), exons or None)

    def holds(self, data: sc.Classes) -> bool:
        """Whether this is one of the upload's groups, with the very same reads."""
        names, searched = self.fit.names, dict(enumerate(data.names)).get(data.focus)
        return searched in names and self.group(names.index(searched)) == data


def load(kind: str, files: Mapping[str, bytes], gtf: bytes | None, progress: Progress) -> Transcriptome | sc.Matrix:
    """`kind` is "run", "reads" (the files "transcripts" and "reads") or "table". A small table comes back editable."""
    if kind == "run":
        problem = rnaseq.read_run(files)
    elif kind == "reads":
        problem = rnaseq.pseudoalign(files["transcripts"], files["reads"], part(progress, 0, 0.8))
    else:
        problem = rnaseq.read_table(files["table"])
        if len(problem.names) <= MOST_EDITED[0] and len(problem.counts) <= MOST_EDITED[1] and not problem.notices:
            fits = ["".join("01"[fit] for fit in row) for row in (problem.weights.toarray() > 0).tolist()]
            shape = {"names": problem.names, "lengths": problem.lengths.tolist(), "read_length": 1}
            return sc.make(sc.Matrix, **shape, reads=problem.class_names, fits=fits, counts=problem.counts.tolist())
    fit = rnaseq.fit(replace(problem, names=short_names(problem.names)), part(progress, 0.8, 1))
    notices, annotation = fit.notices, None if gtf is None else rnaseq.read_gtf(gtf)
    if annotation is not None and not any(name in annotation for name in problem.names):
        notices += ("None of the transcripts is in the GTF file, so no exons are drawn.",)
    return Transcriptome(fit, problem.names, notices, annotation)
