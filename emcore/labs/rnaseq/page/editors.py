"""The two editors of a toy transcript set: a compatibility matrix, or a gene built from exons."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from emcore import limits
from emcore import scenario as sc
from emcore.errors import InputError
from emcore.io.typed import exons_matched, read_exon_lengths
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix
from emcore.rnaseq.problem import read_names, transcript_names
from emcore.ui.form import Form, filled, matched, number_cells, number_column, side_by_side

Column = st.column_config
NAMES = transcript_names(26) + transcript_names(limits.TYPED_NAMES)
READS = read_names(26) + read_names(limits.TYPED_ROWS)


def _tick_columns(rows: Sequence[str], size: int) -> dict[str, pd.Series]:
    return {f"tick {k}": pd.Series([row[k : k + 1] == "1" for row in rows], dtype=bool) for k in range(size)}


def _ticks_of(table: pd.DataFrame, size: int) -> tuple[str, ...]:
    cells = table[[f"tick {k}" for k in range(size)]].fillna(False).to_numpy(dtype=bool)
    return tuple("".join("01"[tick] for tick in row) for row in cells.tolist())


def _tick_config(labels: Sequence[str]) -> dict[str, object]:
    width = max(40, 124 // max(len(labels), 1))
    return {
        f"tick {k}": Column.CheckboxColumn(label, default=False, width=max(width, min(32 + 8 * len(label), 100)))
        for k, label in enumerate(labels)
    }


def _with_ticks(table: pd.DataFrame, sources: Sequence[int | None]) -> pd.DataFrame:
    """The table with new tick columns, each taken from an old one or else empty."""
    ticks = {f"tick {k}": False if old is None else table[f"tick {old}"] for k, old in enumerate(sources)}
    return table[["name"]].assign(**ticks, amount=table["amount"])


def _ticked_table(names: Sequence[str], rows: Sequence[str], size: int, amounts: Sequence[float]) -> pd.DataFrame:
    columns = {"name": pd.Series(names, dtype="str"), **_tick_columns(rows, size)}
    return pd.DataFrame(columns | {"amount": number_cells(amounts)})


def matrix_inputs(form: Form[Matrix]) -> Matrix:
    base = form.part
    st.caption("Give each transcript's length.")
    transcripts = form.table(
        "transcripts",
        lambda: pd.DataFrame({"name": pd.Series(base.names, dtype="str"), "length": number_cells(base.lengths)}),
        {
            "name": Column.TextColumn("Transcript", width=100),
            "length": number_column("Length", "149", 100),
        },
        names=NAMES,
        alt="Transcripts and their lengths",
    )
    names = tuple(transcripts["name"])
    st.caption("Tick the transcripts that each read fits.")
    reads = form.table(
        "reads",
        lambda: _ticked_table(base.reads, base.fits, len(base.names), base.counts),
        {
            "name": Column.TextColumn("Read", width=60, pinned=True),
            "amount": number_column("Count", "1", 66, pinned=True),
            **_tick_config(names),
        },
        names,
        lambda table, old: _with_ticks(table, matched(old, names)),
        READS,
        alt="Which transcripts each read fits",
    )
    read_length = form.number("read_length", "Read length", 1, 100_000)
    data = sc.make(
        Matrix,
        names=names,
        lengths=filled(transcripts, "length", "Row {row} has no length.", "Row {row} has “{cell}” as its length."),
        read_length=read_length,
        reads=tuple(reads["name"]),
        fits=_ticks_of(reads, len(names)),
        counts=filled(reads, "amount", "Row {row} has no count.", "Row {row} has “{cell}” as its count."),
    )
    # The truth belongs to the example, and says nothing about a table that was changed.
    return base if data == sc.changed(base, truth=None) else data


def _with_exons(table: pd.DataFrame, old: Sequence[int], new: Sequence[int]) -> pd.DataFrame:
    """The isoforms' table after the exon lengths have changed. Each exon keeps its ticks, and a new one has them all.

    The ticks of an exon that was taken away are kept out of sight, in case it comes back.
    """
    sources = exons_matched(old, new)
    gone = {f"gone {length}": table[f"tick {e}"] for e, length in enumerate(old) if e not in sources}
    ticks = {
        f"tick {e}": table.get(f"gone {new[e]}", True) if source is None else table[f"tick {source}"]
        for e, source in enumerate(sources)
    }
    return table.drop(columns=[f"tick {e}" for e in range(len(old))]).assign(**gone, **ticks)


def gene_inputs(form: Form[GeneRecipe]) -> GeneRecipe:
    base = form.part
    typed = form.text(
        "exons", "Exon lengths", ", ".join(map(str, base.exons)), help="One number for each exon, in order."
    )
    lengths, problem = form.values.get("exon lengths", base.exons), None
    try:
        lengths = form.values["exon lengths"] = read_exon_lengths(typed, limits.TYPED_NAMES)
    except InputError as error:
        problem = error  # the table stays as it was while the lengths are mended
    ticks = _tick_config([str(e + 1) for e in range(len(lengths))])
    st.caption("Tick the exons that each isoform has.")
    isoforms = form.table(
        "isoforms",
        lambda: _with_exons(_ticked_table(base.names, base.has, len(base.exons), base.copies), base.exons, lengths),
        {
            "name": Column.TextColumn("Name", width=64, pinned=True),
            "amount": number_column("Copies", "10", 72, pinned=True),
            **ticks,
        },
        lengths,
        lambda table, old: _with_exons(table, old, lengths),
        NAMES,
        column_order=["name", "amount", *ticks],
        alt="Which exons each isoform has",
    )
    with side_by_side():
        read_length = form.number("read_length", "Read length", 1, 100_000)
        reads = form.number("reads", "Number of reads", 1, limits.SIMULATED_READS, step=100)
    seed = form.number("seed", "Seed", 0, 2**32 - 1)
    if problem:
        raise problem
    return sc.make(
        GeneRecipe,
        names=tuple(isoforms["name"]),
        exons=lengths,
        has=_ticks_of(isoforms, len(lengths)),
        copies=filled(
            isoforms, "amount", "Row {row} has no copy number.", "Row {row} has “{cell}” as its copy number."
        ),
        read_length=read_length,
        reads=reads,
        seed=seed,
    )
