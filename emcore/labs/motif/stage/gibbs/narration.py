"""What each step of Gibbs sampling did, in a sentence."""

import numpy as np

from emcore import em
from emcore.labs.motif.run import start_params
from emcore.labs.motif.scenario import PwmStart, RandomStart, SitesStart
from emcore.labs.motif.stage.formulas import position_of
from emcore.labs.motif.stage.gibbs.turns import Turn, Turns
from emcore.language import joined, tr, trn
from emcore.player.formulas import percent

FEW_ROUNDS = 5  # a run that holds each sequence out less often than this gets a notice


def _start(turns: Turns) -> str:
    run = turns.run
    match start := run.scenario.start:
        case RandomStart():
            return tr("Gibbs sampling starts from a guess: a random site in each sequence.")
        case SitesStart() if len(start.sites) == len(turns.sites[0]):
            return tr("Gibbs sampling starts from a guess: the chosen site in each sequence.")
        case SitesStart():
            return tr(
                "Gibbs sampling starts from the chosen sites, and elsewhere from the windows that best fit their PWM."
            )
        case PwmStart(pwm=()):  # the run was made in Python, and its trace does not say how the sites were chosen
            return tr("Gibbs sampling starts from a guess: one site in each sequence.")
        case PwmStart():
            return tr("Gibbs sampling starts from a guess: each sequence's likeliest window under the given PWM.")
    word = start_params(run.model, run.scenario).consensus(run.model.windows.alphabet)
    return tr(
        "Gibbs sampling starts from a guess: each sequence's likeliest window under a PWM that leans towards {word}.",
        word=word,
    )


def _draw(turns: Turns, turn: Turn, iteration: int) -> str:
    drawn, (old, new) = turn.drawn, (f"{s:,.1f}".replace("-", "−") for s in turns.trace.objective[iteration - 1 :][:2])
    facts = {"place": position_of(turns.run.model.windows, drawn.window), "chance": percent(drawn.z)}
    if np.isclose(drawn.z, turn.likeliest.z):
        said = tr("The draw picks the window at {place}. None was likelier: its chance was {chance}.")
    else:
        said = tr("The draw picks the window at {place}. It was not the likeliest: its chance was {chance}.")
    if drawn.window == turn.old:
        outcome = tr("The site stays where it was.")
    elif old == new:
        outcome = tr("The site moves, and the score stays at {new}.", new=new)
    elif turns.trace.objective[iteration] > turns.trace.objective[iteration - 1]:
        outcome = tr("The site moves, and the score rises from {old} to {new}.", old=old, new=new)
    else:
        outcome = tr("The site moves, and the score falls from {old} to {new}.", old=old, new=new)
    return joined([said.format(**facts), outcome])


def _best(turns: Turns, stands_out: bool) -> str:
    trace, word = turns.trace, turns.run.consensus
    result = (
        tr("Found {word}.", word=word) if stands_out else tr("The run ends on {word}, which may be chance.", word=word)
    )
    if not trace.best:
        return joined([result, tr("The answer is the best state seen, and no draw bettered the start.")])
    why = tr(
        "Draws could go on for ever, so the answer is the best state seen: the sites after draw {best:,} of {draws:,}.",
        best=trace.best,
        draws=trace.iterations,
    )
    return joined([result, why])


def sentence(turns: Turns, step: em.Step, stands_out: bool) -> str:
    """`stands_out` is whether the motif of the best state beats chance."""
    if step.kind in ("start", "move"):
        return _start(turns) if step.kind == "start" else _best(turns, stands_out)
    turn, windows = turns.turns[step.iteration - 1], turns.run.model.windows
    name, others = windows.sequences.names[windows.sequence[turn.old]][:40], len(windows.first) - 1
    if step.kind == "M":
        return trn(
            "{name} is held out, and loses its site. The PWM is counted from the other sequence's site alone.",
            "{name} is held out, and loses its site. The PWM is counted from the other {n:,} sites alone.",
            others,
            name=name,
        )
    if step.kind == "E":
        return tr(
            "That PWM slides along {name} alone, and each window gets a Z by how well it fits. "
            "The highest is {chance}, at {place}.",
            name=name,
            chance=percent(turn.likeliest.z),
            place=position_of(windows, turn.likeliest.window),
        )
    return _draw(turns, turn, step.iteration)


def notices(turns: Turns) -> list[str]:
    draws, t = turns.trace.iterations, len(turns.sites[0])
    if draws >= FEW_ROUNDS * t:
        return []
    return [
        tr(
            "Each of the {t:,} sequences needs many turns, and this run gives each fewer than {few}.",
            t=t,
            few=FEW_ROUNDS,
        )
    ]
