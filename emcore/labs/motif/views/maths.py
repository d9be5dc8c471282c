"""A run's numbers for assets/derivations/motif.md, and its data for assets/listings/motif.py."""

import numpy as np

from emcore import motif
from emcore import scenario as sc
from emcore.arrays import Floats, Ints, safe_log
from emcore.course.code_check.snippet import literal
from emcore.errors import listed as in_words
from emcore.labs.motif.lab import MOTIF
from emcore.labs.motif.run import MotifRun, motif_run
from emcore.labs.motif.scenario import MotifScenario, PwmStart
from emcore.labs.motif.stage.assembly import motif_stage
from emcore.language import tr, tr_in
from emcore.maths import listing
from emcore.maths.derivation import (
    E_STEP,
    ITERATION,
    M_STEP,
    Derivation,
    Fact,
    Numbers,
    Worked,
    bound_facts,
    derivation,
    exponential,
    number,
    series,
)
from emcore.motif.sequences import decode
from emcore.presets import presets_by_id

MOST_LETTERS = 12  # of the sequence that are written on each side of a site


def _additions(run: MotifRun) -> list[str]:
    """The settings that take a run beyond plain EM for OOPS."""
    scenario, model = run.scenario, run.model
    used = {
        model.kind.upper(): model.kind != "oops",
        tr("hard assignment"): scenario.hard and not scenario.gibbs,
        tr("Gibbs sampling"): scenario.gibbs,
        tr("both strands"): scenario.both_strands,
        tr("a fixed background"): model.context.independent and (scenario.hold_background or not model.fit_background),
        tr("a background that knows each letter's neighbours"): not model.context.independent,
    }
    return [name for name, on in used.items() if on]


def _plain_run(shown: MotifRun, kind: str) -> MotifRun:
    """The first iterations of plain EM, on a run's sequences and from its start."""
    first, kept = shown.trace.params[0], {"data", "width", "pseudocount", "erased", "logo", "reveal"}
    start = sc.make(PwmStart, pwm=first.pwm.tolist(), background=first.background.tolist())
    settings = {name: value for name, value in shown.scenario if name in kept}
    return motif_run(
        sc.make(MotifScenario, **settings, model=kind, cap=False, start=start, tol=0, max_iter=ITERATION + 1)
    )


def _by_letter(values: Floats, alphabet: str) -> Numbers:
    """(1 + W, A) values as the derivation has them: a row for each letter."""
    return Numbers(["", *range(len(values))], [[letter, *row] for letter, row in zip(alphabet, values.T, strict=True)])


def _add_figures(worked: Worked) -> None:
    """The examples that stand for the two figures of Huang's paper."""
    aligned, by_hand = (presets_by_id(MOTIF)[name] for name in ("aligned", "by-hand"))
    run = motif_run(aligned.scenario)
    windows = run.model.windows
    counts = windows.count(np.ones(len(windows)))[0]
    c = int(counts.argmax())
    worked.stage(motif_stage(run), counted=(2, f"p:{c}:1"))
    worked.facts |= {"aligned": tr(aligned.title), "aligned_t": len(windows), "aligned_c": windows.alphabet[c]}
    worked.facts |= {"aligned_n": counts[c], "aligned_p": counts[c] / len(windows)}

    run = motif_run(by_hand.scenario)
    start, sequences = run.trace.params[0], run.model.windows.sequences
    z = run.model.e_step(start).hidden.reshape(len(sequences), -1)
    rows = [[letters, *row] for letters, row in zip(sequences.letters, z.round(3), strict=True)]
    worked.facts |= {"by_hand": tr(by_hand.title), "p_table": _by_letter(start.table(), sequences.alphabet)}
    worked.facts["z_table"] = Numbers(["", *(f"j = {j + 1}" for j in range(z.shape[1]))], rows)


def _sequence_facts(run: MotifRun, site: motif.Site) -> dict[str, Fact]:
    model, windows, params = run.model, run.model.windows, run.trace.params[ITERATION - 1]
    letters, width, window = windows.sequences.letters[site.sequence], windows.width, windows.index(site)
    codes = windows.sequences.codes[slice(*windows.sequences.offsets[site.sequence : site.sequence + 2])]
    as_background = np.append(safe_log(params.background), 0)[codes]  # an unknown letter counts for nothing
    begin, end = site.start, site.start + width
    inside = params.pwm[range(width), codes[begin:end]]
    logs = {"before": as_background[:begin].sum(), "within": safe_log(inside).sum(), "after": as_background[end:].sum()}
    log_r = model.log_ratios(params)
    own = log_r[windows.sequence == site.sequence]
    log_sum, lost = np.logaddexp.reduce(own), len(letters) - width + 1 - len(own)
    log_chance = as_background.sum() + log_sum - np.log(len(own))
    logs |= {"joint": sum(logs.values()), "all_background": as_background.sum(), "ratio": log_r[window]}
    logs |= {"ratio_sum": log_sum, "chance": log_chance}

    before = "…" * (begin > MOST_LETTERS) + letters[:begin][-MOST_LETTERS:]
    after = letters[end:][:MOST_LETTERS] + "…" * (len(letters) - end > MOST_LETTERS)
    parts = {
        "before": (tr_in("the site", "before"), before),
        "within": (tr("the site"), letters[begin:end]),
        "after": (tr_in("the site", "after"), after),
    }
    stretches = [
        [name, its or tr_in("letters", "none"), exponential(logs[part])] for part, (name, its) in parts.items()
    ]
    ratios = (f"{number(p)}/{number(q)}" for p, q in zip(inside, params.background[codes[begin:end]], strict=True))
    return {
        **{name: exponential(log) for name, log in logs.items()},
        **{"i": str(site.sequence + 1), "j": str(begin + 1), "letters": len(letters), "width": width, "one": 1},
        "unknown": " " + tr("A window that holds an unknown letter is left out.") if lost else "",
        **{"less": f" − {lost:,}" if lost else "", "windows": len(own), "word": letters[begin:end]},
        "parts_table": Numbers(["", tr("letters"), tr("their chance")], stretches),
        **{"ratios": series(ratios, " × "), "log_chance": log_chance},
        "log_l": run.trace.objective[ITERATION - 1] - model.prior(params),
    }


def _count_facts(run: MotifRun, c: int, k: int) -> dict[str, Fact]:
    """For letter c of column k, which counts from 1."""
    model, windows, beta = run.model, run.model.windows, run.model.pseudocount
    params = run.trace.params[ITERATION - 1 : ITERATION + 1]
    z = model.e_step(params[0]).hidden
    site, elsewhere = model.counts(z)
    counts, (old, new), alphabet = np.vstack([elsewhere, site]), (p.table() for p in params), windows.alphabet
    q = [float((counts * safe_log(table)).sum()) for table in (old, new)]
    seen: Ints = np.flatnonzero(new[k] > 1e-200)
    shares = np.sort(z[windows.codes[:, k - 1] == c])[::-1]
    slopes = [[alphabet[b], counts[k, b] + beta, new[k, b], (counts[k, b] + beta) / new[k, b]] for b in seen]
    with_prior = [value + model.prior(p) for value, p in zip(q, params, strict=True)]
    return {
        **{"c": alphabet[c], "k": str(k), "count": counts[k, c], "c_total": windows.letter_counts[c]},
        **{"z_terms": series(map(number, [*shares[:-1][:9], *shares[-1:]])), "q_old": q[0], "q_new": q[1]},
        "counts_table": _by_letter(counts.round(2), alphabet),
        "q_terms": series(f"{number(counts[k, b])} log {number(old[k, b])}" for b in seen),
        "q_column": counts[k] @ safe_log(old[k]),
        "slopes_table": Numbers(["", "n + β", tr("new p"), tr("their ratio")], slopes),
        "bit_terms": f"log₂ {len(alphabet)} + {series(f'{number(p)} log₂ {number(p)}' for p in new[k, seen])}",
        "bits": round(np.log2(len(alphabet)) + new[k, seen] @ np.log2(new[k, seen]), 9),
        **bound_facts(
            tr("Q + prior"), with_prior, tr("the objective"), run.trace.objective[ITERATION - 1 : ITERATION + 1]
        ),
    }


def worked_derivation(shown: MotifRun) -> Derivation:
    """The equations are those of plain EM, so their numbers are too, whatever the run's other settings."""
    run, worked = _plain_run(shown, "oops"), Worked()
    stage = motif_stage(run)
    z_cell, p_cell = str(stage.cell), str(stage.steps[M_STEP].cell)
    worked.stage(stage, e_step=(E_STEP, z_cell), m_step=(M_STEP, p_cell))
    worked.facts |= _sequence_facts(run, motif.Site(*map(int, z_cell.split(":")[1:])))  # type: ignore[arg-type]
    worked.facts |= _count_facts(run, *map(int, p_cell.split(":")[1:]))
    for kind in ("zoops", "tcm"):
        other = _plain_run(shown, kind)
        stage, rate, chances = motif_stage(other), other.trace.params[ITERATION].rate, other.model.site_model.chances
        worked.stage(stage, **{kind: (E_STEP, str(stage.cell))})
        worked.facts |= {f"{kind}_sites": rate * chances, f"{kind}_chances": chances, f"{kind}_rate": rate}
    _add_figures(worked)
    source = tr("“Show me” gives an equation the numbers of your run, in iteration {iteration}.", iteration=ITERATION)
    if additions := _additions(shown):
        source = tr(
            "“Show me” gives an equation the numbers of plain EM for OOPS, in iteration {iteration}, on your "
            "sequences and from your start. Your own run differs, because it has {settings}.",
            iteration=ITERATION,
            settings=in_words(additions, 9),
        )
    worked.facts["source"] = source
    return derivation("motif", worked)


def _call(run: MotifRun) -> list[str]:
    sequences, start = run.model.windows.sequences, run.trace.params[0]
    if len(sequences.codes) > listing.MOST_WRITTEN:
        return []
    return [
        f"alphabet = {sequences.alphabet!r}",
        "sequences = [",
        *(f"    {decode(row, sequences.alphabet)!r}," for row in sequences.codes.reshape(len(sequences), -1)),
        "]",
        "x = np.array([[alphabet.index(c) for c in s] for s in sequences])",
        f"pwm = np.array({literal(start.pwm)})",
        f"bg = np.array({literal(start.background)})",
        f"pwm, bg = em(x, pwm, bg, {literal(run.model.pseudocount)}, {run.trace.iterations})",
        "print(pwm.round(3))",
    ]


def in_numpy(run: MotifRun) -> listing.Listed:
    sequences, beyond = run.model.windows.sequences, []
    if additions := _additions(run):
        beyond.append(
            tr("These lines are plain EM for OOPS. This run has {settings}.", settings=in_words(additions, 9))
        )
    names = dict.fromkeys(tr(step.name) for step in run.trace.steps if step.kind == "move" and not run.scenario.gibbs)
    if moves := [f"“{name}”" for name in names]:
        beyond.append(tr("These lines leave out what is not EM: {steps}.", steps=in_words(moves)))
    if awkward := len(set(map(len, sequences.letters))) > 1 or (sequences.codes == len(sequences.alphabet)).any():
        beyond.append(tr("These lines need sequences of one length with no unknown letters, and this run has others."))
    return listing.listed(motif_stage(run), "motif", [] if awkward else _call(run), beyond)
