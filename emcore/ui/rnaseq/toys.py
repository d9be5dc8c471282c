"""The two editors of a toy transcript set: a compatibility matrix, or a gene built from exons."""

import re
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from emcore import scenario as sc
from emcore.errors import InputError
from emcore.rnaseq.problem import read_names, transcript_names
from emcore.ui.form import Form, filled, matched, side_by_side

Column = st.column_config
NAMES = transcript_names(26) + transcript_names(sc.MOST_NAMED)
READS = read_names(26) + read_names(sc.MOST_ROWS)


def tick_columns(rows: Sequence[str], size: int) -> dict[str, pd.Series]:
    return {f"tick {k}": pd.Series([row[k : k + 1] == "1" for row in rows], dtype=bool) for k in range(size)}


def ticks_of(table: pd.DataFrame, size: int) -> tuple[str, ...]:
    cells = table[[f"tick {k}" for k in range(size)]].fillna(False).to_numpy(dtype=bool)
    return tuple("".join("01"[tick] for tick in row) for row in cells.tolist())


def tick_config(labels: Sequence[str]) -> dict[str, object]:
    width = max(40, 124 // max(len(labels), 1))
    return {
        f"tick {k}": Column.CheckboxColumn(label, default=False, width=max(width, min(32 + 8 * len(label), 100)))
        for k, label in enumerate(labels)
    }


def with_ticks(table: pd.DataFrame, sources: Sequence[int | None]) -> pd.DataFrame:
    """The table with new tick columns, each taken from an old one or else empty."""
    ticks = {f"tick {k}": False if old is None else table[f"tick {old}"] for k, old in enumerate(sources)}
    return table[["name"]].assign(**ticks, amount=table["amount"])


def ticked_table(names: Sequence[str], rows: Sequence[str], size: int, amounts: Sequence[float]) -> pd.DataFrame:
    columns = {"name": pd.Series(names, dtype="str"), **tick_columns(rows, size)}
    return pd.DataFrame(columns | {"amount": pd.Series(amounts, dtype=float)})


def matrix_inputs(form: Form) -> sc.Matrix:
    base: sc.Matrix = form.part
    transcripts = form.table(
        "transcripts",
        lambda: pd.DataFrame(
            {"name": pd.Series(base.names, dtype="str"), "length": pd.Series(base.lengths, dtype=float)}
        ),
        {
            "name": Column.TextColumn("Transcript", width=100),
            "length": Column.NumberColumn("Length", min_value=0, default=149, width=100),
        },
        names=NAMES,
        alt="Transcripts and their lengths",
    )
    names = tuple(transcripts["name"])
    st.caption("Tick the transcripts that each read fits.")
    reads = form.table(
        "reads",
        lambda: ticked_table(base.reads, base.fits, len(base.names), base.counts),
        {
            "name": Column.TextColumn("Read", width=58),
            **tick_config(names),
            "amount": Column.NumberColumn("Count", min_value=0, default=1, width=63),
        },
        names,
        lambda table, old: with_ticks(table, matched(old, names)),
        READS,
        alt="Which transcripts each read fits",
    )
    read_length = form.number("read_length", "Read length", 1, 100_000)
    data = sc.make(
        sc.Matrix,
        names=names,
        lengths=filled(transcripts, "length", "length"),
        read_length=read_length,
        reads=tuple(reads["name"]),
        fits=ticks_of(reads, len(names)),
        counts=filled(reads, "amount", "count"),
    )
    # The truth belongs to the example, and says nothing about a table that was changed.
    return base if data == sc.changed(base, truth=None) else data


def gene_inputs(form: Form) -> sc.Gene:
    base: sc.Gene = form.part
    typed = form.text(
        "exons", "Exon lengths", ", ".join(map(str, base.exons)), help="One number for each exon, in order."
    )
    parts = re.findall(r"[^\s,;]+", typed)
    readable = 0 < len(parts) <= sc.MOST_NAMED and all(part.isdecimal() and len(part) < 9 for part in parts)
    size = len(parts) if readable else form.lab.drafts.get("isoforms", {}).get("shape", len(base.exons))
    ticks = tick_config([str(e + 1) for e in range(size)])
    st.caption("Tick the exons that each isoform has.")
    isoforms = form.table(
        "isoforms",
        lambda: ticked_table(base.names, base.has, size, base.copies),
        {
            "name": Column.TextColumn("Name", width=64),
            **ticks,
            "amount": Column.NumberColumn("Copies", min_value=0, default=10, width=72),
        },
        size,
        # The ticks of exons that were taken away are kept out of sight, in case they come back.
        lambda table, _: table.assign(**{tick: True for tick in ticks if tick not in table}),
        NAMES,
        column_order=["name", *ticks, "amount"],
        alt="Which exons each isoform has",
    )
    with side_by_side():
        read_length = form.number("read_length", "Read length", 1, 100_000)
        reads = form.number("reads", "Reads", 1, sc.MOST_SIMULATED, step=100)
    seed = form.number("seed", "Seed", 0, 2**32 - 1)
    if not readable:
        raise InputError(
            f"Type the exon lengths as whole numbers, such as 200, 120, 160: from 1 to {sc.MOST_NAMED} of them."
        )
    return sc.make(
        sc.Gene,
        names=tuple(isoforms["name"]),
        exons=list(map(int, parts)),
        has=ticks_of(isoforms, size),
        copies=filled(isoforms, "amount", "copy number"),
        read_length=read_length,
        reads=reads,
        seed=seed,
    )
