"""The two editors of a toy transcript set: a compatibility matrix, or a gene built from exons."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from emcore import limits
from emcore import scenario as sc
from emcore.errors import InputError
from emcore.io.typed import exons_matched, read_exon_lengths, read_number
from emcore.labs.rnaseq.lab import RNASEQ
from emcore.labs.rnaseq.run import ticks
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix
from emcore.language import tr
from emcore.player.panel import width_of
from emcore.presets import presets_by_id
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
        f"tick {k}": Column.CheckboxColumn(label, default=False, width=max(width, min(32 + 8 * width_of(label), 100)))
        for k, label in enumerate(labels)
    }


def _reshaped(table: pd.DataFrame, was_weighted: bool, sources: Sequence[int | None]) -> pd.DataFrame:
    """The reads' table for new transcripts, each an old one or None.

    It holds both ticks and weights, of which one is on screen. The other is brought into line here, so that a weight
    outlives a visit to the ticks.
    """
    columns: dict[str, object] = {}
    for k, old in enumerate(sources):
        if old is None:
            columns |= {f"tick {k}": False, f"weight {k}": "0"}
            continue
        ticked, weights = table[f"tick {old}"].fillna(False).astype(bool), table[f"weight {old}"].fillna("")
        above_0 = weights.map(lambda cell: bool(read_number(cell))).astype(bool)
        columns[f"tick {k}"] = above_0 if was_weighted else ticked
        columns[f"weight {k}"] = weights if was_weighted else weights.where(above_0, "1").where(ticked, "0")
    return table[["name", "amount"]].assign(**columns)


def _reads_table(base: Matrix) -> pd.DataFrame:
    y = ticks(base.fits, len(base.names))
    table = pd.DataFrame({"name": pd.Series(base.reads, dtype="str"), "amount": number_cells(base.counts)})
    for k, column in enumerate(y.T):
        table = table.assign(**{f"tick {k}": column > 0, f"weight {k}": number_cells(column.tolist())})
    return table


def _weights_of(table: pd.DataFrame, names: Sequence[str]) -> list[list[float]]:
    """An empty cell is 0."""

    def weight(read: str, name: str, cell: str) -> float:
        if (number := read_number(cell.strip() or "0")) is None or number > 1:
            raise InputError(
                tr(
                    "Read {read} has “{cell}” as its weight for {name}. Type a number from 0 to 1.",
                    read=read,
                    cell=cell[:40],
                    name=name,
                )
            )
        return number

    rows = table[[f"weight {k}" for k in range(len(names))]].fillna("").to_numpy().tolist()
    return [list(map(partial(weight, read), names, row)) for read, row in zip(table["name"], rows, strict=True)]


def _truth_of(transcripts: pd.DataFrame) -> list[float] | None:
    """None until one is typed."""
    if not "".join(transcripts["truth"].fillna("")).strip():
        return None
    truth = filled(
        transcripts, "truth", tr("Row {row} has no true abundance."), tr("Row {row} has “{cell}” as its abundance.")
    )
    if not any(truth):
        raise InputError(tr("Every true abundance is 0. Give one above 0."))
    return truth


def _ticked_table(names: Sequence[str], rows: Sequence[str], size: int, amounts: Sequence[float]) -> pd.DataFrame:
    columns = {"name": pd.Series(names, dtype="str"), **_tick_columns(rows, size)}
    return pd.DataFrame(columns | {"amount": number_cells(amounts)})


def _transcripts_input(form: Form[Matrix], with_truth: bool) -> pd.DataFrame:
    base = form.part
    truth = number_cells(base.truth) if base.truth else pd.Series([""] * len(base.names), dtype="str")
    st.caption(tr("Give each length, and the true copies.") if with_truth else tr("Give each transcript's length."))
    return form.table(
        "transcripts",
        lambda: pd.DataFrame(
            {"name": pd.Series(base.names, dtype="str"), "length": number_cells(base.lengths), "truth": truth}
        ),
        {
            "name": Column.TextColumn(tr("Transcript"), width=100),
            "length": number_column(tr("Length"), "149", 100 - 20 * with_truth),
            "truth": number_column(tr("Copies"), width=80),
        },
        [with_truth],
        names=NAMES,
        column_order=["name", "length", *["truth"] * with_truth],
        alt=tr("Transcripts and their lengths"),
    )


def _reads_input(form: Form[Matrix], names: Sequence[str], weighted: bool) -> pd.DataFrame:
    st.caption(
        tr("Give each read's weights, from 0 to 1.") if weighted else tr("Tick the transcripts that each read fits.")
    )
    width = max(48, 124 // max(len(names), 1))
    weights = {f"weight {k}": number_column(name, "0", width) for k, name in enumerate(names)}
    cells = weights if weighted else _tick_config(names)
    return form.table(
        "reads",
        lambda: _reads_table(form.part),
        {
            "name": Column.TextColumn(tr("Read"), width=60, pinned=True),
            "amount": number_column(tr("Count"), "1", 66, pinned=True),
            **cells,
        },
        [weighted, *names],
        lambda table, old: _reshaped(table, old[0], matched(old[1:], names)),
        READS,
        column_order=["name", "amount", *cells],
        alt=tr("Which transcripts each read fits"),
    )


def matrix_inputs(form: Form[Matrix]) -> Matrix:
    base, tables = form.part, st.container()
    has_weights = not all(isinstance(row, str) for row in base.fits)
    # An example's truth is there to be guessed, so it stays out of the table.
    own_truth = bool(base.truth) and all(preset.scenario.data != base for preset in presets_by_id(RNASEQ).values())
    with side_by_side():
        read_length = form.number("read_length", tr("Read length"), 1, 100_000)
        with st.popover(tr("More")):
            hint = tr("For sequencing errors: a read can fit one transcript less well than another.")
            weighted = form.switch("weighted", tr("Weights in place of ticks"), has_weights, help=hint)
            hint = tr("Each transcript's molecules, in any unit, to compare EM's answer with.")
            with_truth = form.switch("with truth", tr("True abundances"), own_truth, help=hint)
    with tables:
        transcripts = _transcripts_input(form, with_truth)
        names = tuple(transcripts["name"])
        reads = _reads_input(form, names, weighted)
    data = sc.make(
        Matrix,
        names=names,
        lengths=filled(
            transcripts, "length", tr("Row {row} has no length."), tr("Row {row} has “{cell}” as its length.")
        ),
        read_length=read_length,
        reads=tuple(reads["name"]),
        fits=_weights_of(reads, names) if weighted else _ticks_of(reads, len(names)),
        counts=filled(reads, "amount", tr("Row {row} has no count."), tr("Row {row} has “{cell}” as its count.")),
        truth=_truth_of(transcripts) if with_truth else None,
    )
    # An example's truth says nothing about a table that was changed.
    return base if not (with_truth or own_truth) and data == sc.changed(base, truth=None) else data


def _with_exons(table: pd.DataFrame, old: Sequence[int], new: Sequence[int]) -> pd.DataFrame:
    """The isoforms' table after the exon lengths have changed. Each exon keeps its ticks, and a new one has them all.

    The ticks of an exon that was taken away are kept out of sight, in case it comes back.
    """
    sources = exons_matched(old, new)
    gone = {f"gone {length}": table[f"tick {e}"] for e, length in enumerate(old) if e not in sources}
    kept = {
        f"tick {e}": table.get(f"gone {new[e]}", True) if source is None else table[f"tick {source}"]
        for e, source in enumerate(sources)
    }
    return table.drop(columns=[f"tick {e}" for e in range(len(old))]).assign(**gone, **kept)


def gene_inputs(form: Form[GeneRecipe]) -> GeneRecipe:
    base = form.part
    typed = form.text(
        "exons", tr("Exon lengths"), ", ".join(map(str, base.exons)), help=tr("One number for each exon, in order.")
    )
    lengths, problem = form.values.get("exon lengths", base.exons), None
    try:
        lengths = form.values["exon lengths"] = read_exon_lengths(typed, limits.TYPED_NAMES)
    except InputError as error:
        problem = error  # the table stays as it was while the lengths are mended
    exons = _tick_config([str(e + 1) for e in range(len(lengths))])
    st.caption(tr("Tick the exons that each isoform has."))
    isoforms = form.table(
        "isoforms",
        lambda: _with_exons(_ticked_table(base.names, base.has, len(base.exons), base.copies), base.exons, lengths),
        {
            "name": Column.TextColumn(tr("Name"), width=64, pinned=True),
            "amount": number_column(tr("Copies"), "10", 72, pinned=True),
            **exons,
        },
        lengths,
        lambda table, old: _with_exons(table, old, lengths),
        NAMES,
        column_order=["name", "amount", *exons],
        alt=tr("Which exons each isoform has"),
    )
    with side_by_side():
        read_length = form.number("read_length", tr("Read length"), 1, 100_000)
        reads = form.number("reads", tr("Number of reads"), 1, limits.SIMULATED_READS, step=100)
    seed = form.number("seed", tr("Seed"), 0, 2**32 - 1)
    if problem:
        raise problem
    return sc.make(
        GeneRecipe,
        names=tuple(isoforms["name"]),
        exons=lengths,
        has=_ticks_of(isoforms, len(lengths)),
        copies=filled(
            isoforms, "amount", tr("Row {row} has no copy number."), tr("Row {row} has “{cell}” as its copy number.")
        ),
        read_length=read_length,
        reads=reads,
        seed=seed,
    )
