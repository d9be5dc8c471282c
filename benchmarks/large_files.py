"""CPU time and peak memory of loading large simulated files: a BUS file, a GTF file and reads.

    python benchmarks/large_files.py [bus] [gtf] [reads] [--scales 0.1 1] [--gzip]

At scale 1 there are 50 million BUS records, 1.4 GB of GTF and 10 million reads. Each should load in under 1 GB, in a
time that grows in step with the scale. The files are written to a temporary folder, one at a time. Not for Windows.
"""

import argparse
import gzip
import resource
import struct
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import numpy as np

from emcore import rnaseq
from emcore.rnaseq.io.tool_files import BUS_RECORD

T = TypeVar("T")

TRANSCRIPTS, CLASSES, CLASS_SIZE = 250_000, 1_000_000, 6
BATCH = 100_000


def _write(path: Path, pieces: Iterable[bytes], packed: bool) -> int:
    with gzip.open(path, "wb", compresslevel=1) if packed else path.open("wb") as file:
        return sum(map(file.write, pieces))


def write_bus(folder: Path, scale: float, packed: bool) -> tuple[int, int]:
    """A kallisto run of human size with a record for each read. Returns the file's bytes and the reads."""
    random, reads = np.random.default_rng(0), np.zeros(CLASSES)
    members = (
        np.arange(CLASSES)[:, None] // 4 + np.cumsum(random.integers(1, 4, (CLASSES, CLASS_SIZE)), 1)
    ) % TRANSCRIPTS

    def pieces() -> Iterator[bytes]:
        yield b"BUS\0" + struct.pack("<4I", 1, 16, 1, 0)
        for _ in range(round(50_000_000 * scale / BATCH)):
            records = np.zeros(BATCH, BUS_RECORD)
            records["class"], records["count"] = random.integers(CLASSES, size=BATCH), 1
            np.add.at(reads, records["class"], 1.0)
            yield records.tobytes()

    size = _write(folder / "output.bus", pieces(), packed)
    counts = np.bincount(members.ravel(), np.repeat(reads / CLASS_SIZE, CLASS_SIZE), TRANSCRIPTS)
    classes = (f"{f}\t{','.join(map(str, row))}\n" for f, row in enumerate(members.tolist()))
    (folder / "matrix.ec").write_text("".join(classes))
    rows = (f"ENST{k:011}.1\t1200\t1000\t{count:.4f}\t0\n" for k, count in enumerate(counts))
    (folder / "abundance.tsv").write_text("target_id\tlength\teff_length\test_counts\ttpm\n" + "".join(rows))
    return size, int(reads.sum())


def write_gtf(folder: Path, scale: float, packed: bool) -> tuple[int, int]:
    """GENCODE's form, with 7 exons and 5 coding stretches a transcript. Returns the bytes and the transcripts."""

    def transcript(k: int) -> bytes:
        gene, start = k // 4, 1 + 10_000 * (k // 4)
        attributes = (
            f'gene_id "ENSG{gene:011}.5"; transcript_id "ENST{k:011}.1"; gene_type "protein_coding"; '
            f'gene_name "G{gene}"; transcript_type "protein_coding"; transcript_name "G{gene}-{201 + k % 4}"; '
            f'level 2; protein_id "ENSP{k:011}.1"; transcript_support_level "1"; hgnc_id "HGNC:{gene}"; tag "basic"; '
            f'tag "CCDS"; havana_gene "OTTHUMG{gene:011}.2"; havana_transcript "OTTHUMT{k:011}.1";'
        )
        exons = [(start + 1000 * e, start + 1000 * e + 150 + k % 4) for e in range(7)]
        features = [
            ("transcript", start, exons[-1][1]),
            *(("exon", *e) for e in exons),
            *(("CDS", *e) for e in exons[1:6]),
        ]
        lines = (
            f"chr{1 + gene % 22}\tHAVANA\t{kind}\t{a}\t{b}\t.\t{'+-'[gene % 2]}\t.\t{attributes}\n"
            for kind, a, b in features
        )
        return "".join(lines).encode()

    count = round(270_000 * scale)
    return _write(folder / "genes.gtf", map(transcript, range(count)), packed), count


def write_reads(folder: Path, scale: float, packed: bool) -> tuple[int, int]:
    """FASTQ of 100 bases, from 500 genes with two isoforms each. Returns the file's bytes and the reads."""
    random = np.random.default_rng(0)
    genes = ["".join(random.choice(list("ACGT"), 2000)) for _ in range(500)]
    isoforms = [isoform for gene in genes for isoform in (gene, gene[:800] + gene[1000:])]
    (folder / "transcripts.fa").write_text("".join(f">T{k}\n{letters}\n" for k, letters in enumerate(isoforms)))

    def batch(number: int) -> bytes:
        places = enumerate(random.integers((len(isoforms), 1700), size=(BATCH, 2)).tolist(), number * BATCH)
        return "".join(
            f"@SRR1.{n} length=100\n{isoforms[k][i : i + 100]}\n+\n{'F' * 100}\n" for n, (k, i) in places
        ).encode()

    batches = round(10_000_000 * scale / BATCH)
    return _write(folder / "reads.fq", map(batch, range(batches)), packed), batches * BATCH


WRITERS = {"bus": write_bus, "gtf": write_gtf, "reads": write_reads}


def load(kind: str, folder: Path) -> tuple[float, float, float]:
    """The reads or transcripts found, the CPU seconds, and this process's peak memory in MB."""
    start = time.process_time()
    if kind == "bus":
        found = rnaseq.read_run(folder).n_reads
    elif kind == "gtf":
        found = len(rnaseq.read_gtf(folder / "genes.gtf"))
    else:
        found = rnaseq.pseudoalign(folder / "transcripts.fa", folder / "reads.fq").n_reads
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return found, time.process_time() - start, peak


def _in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(WRITERS))
    parser.add_argument("--scales", nargs="+", type=float, default=[0.1, 1])
    parser.add_argument("--gzip", action="store_true")
    options = parser.parse_args()
    print("| File | Reads or transcripts | MB unpacked | CPU s | Peak MB |\n|---|---|---|---|---|")
    for kind in options.kinds:
        for scale in options.scales:
            with tempfile.TemporaryDirectory() as folder:
                size, expected = _in_new_process(WRITERS[kind], Path(folder), scale, options.gzip)
                found, seconds, peak = _in_new_process(load, kind, Path(folder))
            if found != expected:
                raise SystemExit(f"The {kind} file holds {expected:,}, but {found:,.0f} were found.")
            print(f"| {kind} | {expected:,} | {size / 2**20:,.0f} | {seconds:.1f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
