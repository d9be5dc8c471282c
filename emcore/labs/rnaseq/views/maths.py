"""A run's numbers for assets/derivations/rnaseq.md, and its data for assets/listings/reads.py."""

from dataclasses import replace

import numpy as np

from emcore import rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, safe_log
from emcore.course.code_check.snippet import literal
from emcore.errors import listed
from emcore.labs.rnaseq.lab import RNASEQ
from emcore.labs.rnaseq.run import RnaSeqRun, rnaseq_run, y_of
from emcore.labs.rnaseq.stage.assembly import rnaseq_stage
from emcore.labs.rnaseq.stage.frames import Frames, frames_of
from emcore.labs.rnaseq.stage.narration import featured
from emcore.language import tr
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
    number,
    series,
)
from emcore.player.payload import Player
from emcore.presets import presets_by_id
from emcore.rnaseq.model import responsibilities


def _transcript_facts(frames: Frames, k: int) -> dict[str, Fact]:
    problem, name, column = frames.run.problem, frames.names[k], frames.transcripts[k]
    length, places = problem.lengths[column], problem.effective_lengths[column]
    alpha, rho, read = frames.alpha[ITERATION - 1, k], frames.rho[ITERATION - 1, k], length - places + 1
    if problem.tool:
        said = tr(
            "{tool} gives {name} an effective length of {places}, as if m were {read_length}.",
            tool=problem.tool.name,
            name=name,
            places=number(places),
            read_length=number(read),
        )
    elif read == 1:
        said = tr(
            "These lengths are effective already, as if each read were one letter. {name}'s is {length}.",
            name=name,
            length=number(length),
        )
    else:
        said = tr(
            "{name} has {length} letters, and a read has {read_length}.",
            name=name,
            length=number(length),
            read_length=number(read),
        )
    return {
        **{"name": name, "k": frames.tags[k], "one": 1, "molecules": 10_000, "copies": 10_000 * rho, "rho": rho},
        **{"tpm": f"{1e6 * rho:,.0f}", "length": length, "read_length": read, "places": places, "length_said": said},
        **{"per_place": 1 / places, "alpha": alpha, "level": alpha / places},
        "given": frames.alpha[ITERATION, k] * problem.n_reads,
    }


def _likelihood_facts(frames: Frames, f: int) -> dict[str, Fact]:
    run, problem = frames.run, frames.run.problem
    alpha, lengths, row = (
        run.trace.params[ITERATION - 1].alpha,
        problem.effective_lengths,
        problem.y[[frames.classes[f]]],
    )
    totals, fits = problem.weights @ alpha, listed([problem.names[k] for k in row.indices])
    terms = (
        f"{f'{number(y)} × ' if problem.is_weighted else ''}{number(alpha[k])}/{number(lengths[k])}"
        for k, y in zip(row.indices, row.data, strict=True)
    )
    seen = np.flatnonzero(problem.counts)
    shown = seen if len(seen) < 9 else [*seen[:7], seen[-1]]
    logs = (
        f"{f'{number(n)} ' if n != 1 else ''}log {number(total)}"
        for n, total in zip(problem.counts[shown], totals[shown], strict=True)
    )
    if frames.classes_are_named and problem.counts[frames.classes[f]] == 1:
        read = tr("Read {read} fits {fits}.", read=frames.class_names[f], fits=fits)
    else:
        read = tr("Take a read that fits {fits}.", fits=fits)
    return {
        "read": read,
        **{"chances": series(terms), "chance": totals[frames.classes[f]], "reads": problem.n_reads},
        **{"logs": series(logs), "log_l": run.trace.objective[ITERATION - 1]},
    }


def _climb_facts(frames: Frames) -> dict[str, Fact]:
    trace, problem = frames.run.trace, frames.run.problem
    old, new = (params.alpha for params in trace.params[ITERATION - 1 : ITERATION + 1])
    given, lengths = responsibilities(problem, old).counts(), problem.effective_lengths
    facts: dict[str, Fact] = {}
    q = [float(given @ safe_log(alpha / lengths)) for alpha in (old, new)]
    for name, alpha, value in zip(("q_old", "q_new"), (old, new), q, strict=True):
        terms = (f"{number(given[k])} log({number(alpha[k])}/{number(lengths[k])})" for k in np.flatnonzero(given))
        facts |= {name: value, f"{name}_terms": series(terms, most=3)}
    rows: dict[str, Floats] = {tr("present guess α"): old, tr("reads X"): given, tr("new guess α′"): new}
    facts["given_table"] = Numbers(["", *frames.tags], [[name, *row[frames.transcripts]] for name, row in rows.items()])
    return facts | bound_facts("Q", q, "log L", trace.objective[ITERATION - 1 : ITERATION + 1])


def _stage_in_rho(run: RnaSeqRun) -> Player:
    return rnaseq_stage(replace(run, scenario=sc.changed(run.scenario, form="rho")))


def _add_simple_model(worked: Worked, for_lengths: bool) -> None:
    """With `for_lengths`, this example also shows α against ρ."""
    preset = presets_by_id(RNASEQ)["unique-reads"]
    run = rnaseq_run(preset.scenario)
    (a, b), total, shares = run.problem.counts, run.problem.n_reads, np.linspace(0.3, 0.7, 5)
    worked.stage(rnaseq_stage(run), counted=(2, "share:0:0"), **({"to_rho": (2, "share:1:0")} if for_lengths else {}))
    worked.facts["lengths_said"] = ""
    if for_lengths:
        worked.stage(_stage_in_rho(run), to_alpha=(2, "share:0:0"))
        worked.facts["lengths_said"] = tr(
            "Your run's lengths are all equal, so this is the example “{title}”.", title=tr(preset.title)
        )
    worked.facts |= {"simple": tr(preset.title), "simple_a": a, "simple_b": b, "simple_reads": total}
    worked.facts |= {"simple_share_a": a / total, "simple_share_b": b / total}
    logs = a * np.log(shares) + b * np.log(1 - shares)
    worked.facts["simple_table"] = Numbers([tr("α of A"), *map(number, shares)], [[tr("log of that product"), *logs]])


def worked_derivation(shown: RnaSeqRun) -> Derivation:
    """With the numbers of a run's first iterations, even if it was stopped before them."""
    short = sc.changed(shown.scenario, until="iterations", max_iter=ITERATION + 1, jump=False, form="alpha")
    run = replace(rnaseq_run(short), maximum=shown.maximum or rnaseq.fit(shown.problem))
    frames, worked = frames_of(run), Worked()
    f, k = featured(frames)
    lam, alpha, rho = f"lam:{f}:{k}", f"share:0:{k}", f"share:1:{k}"
    worked.stage(rnaseq_stage(run), to_rho=(E_STEP - 1, rho), e_step=(E_STEP, lam), m_step=(M_STEP, alpha))
    in_rho = _stage_in_rho(run)
    worked.stage(in_rho, to_alpha=(E_STEP - 1, alpha), e_step_in_rho=(E_STEP, lam), m_step_in_rho=(M_STEP, rho))
    _add_simple_model(worked, for_lengths=not np.ptp(run.problem.effective_lengths))
    source = tr("“Show me” gives an equation the numbers of your run, in iteration {iteration}.", iteration=ITERATION)
    worked.facts |= (
        {"source": source} | _transcript_facts(frames, k) | _likelihood_facts(frames, f) | _climb_facts(frames)
    )
    return derivation("rnaseq", worked)


def _call(run: RnaSeqRun) -> list[str]:
    problem, seen = run.problem, run.problem.counts > 0
    if np.prod(problem.weights.shape) > listing.MOST_WRITTEN:
        return []
    data = {"y": y_of(problem)[seen], "counts": problem.counts[seen], "length": problem.effective_lengths}
    lines = [f"{name} = {literal(value)}" for name, value in (data | {"start": run.trace.params[0].alpha}).items()]
    return [*lines, f"alpha = em(y, counts, length, start, {run.trace.iterations})", "print(alpha)"]


def in_numpy(run: RnaSeqRun) -> listing.Listed:
    beyond = []
    if run.problem.has_tool_weights:
        beyond.append(tr("This run has the tool's own weights. For these lines, y is each weight times l̃."))
    elif run.problem.is_weighted:
        beyond.append(tr("This run's reads have weights. The same lines work, with the weights in y."))
    if run.trace.steps[-1].kind == "move":
        beyond.append(tr("This run ends with a jump to the maximum, which these lines do not make."))
    return listing.listed(rnaseq_stage(run), "reads", _call(run), beyond)
