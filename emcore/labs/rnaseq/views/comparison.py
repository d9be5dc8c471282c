"""RNA-seq answers side by side: EM and its shortcuts, and plain and accelerated EM."""

from collections.abc import Sequence

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage.frames import drawn_part, tags_of
from emcore.language import tr
from emcore.player.figures import curve
from emcore.player.panel import (
    BLUE,
    COLOURS,
    HEAT,
    ORANGE,
    Panel,
    Plotly,
    axis,
    figure,
    label,
    named_axis,
    rounded,
    table,
)
from emcore.rnaseq.solver.squarem import AcceleratedPath


def bars(x: Floats, colour: str, **more: object) -> Plotly:
    return {"type": "bar", "orientation": "h", "x": rounded(x), "marker": {"color": colour}, "hoverinfo": "x", **more}


def shortcut_panels(run: RnaSeqRun, best: rnaseq.Fit, shortcuts: Sequence[rnaseq.Shortcut]) -> list[Panel]:
    """While the truth is unknown or hidden, the errors are distances from EM's answer."""
    if run.truth is not None and run.scenario.reveal:
        answers, against = {tr("The truth"): run.truth}, tr("Error against the truth")
        measure, advice = tr("molecules placed wrongly"), tr("Shorter is better.")
    else:
        answers, measure, advice = {}, tr("molecules placed unlike EM"), tr("Shorter is closer to EM.")
        known = run.truth is not None
        against = (
            tr("Distance from EM (the truth is hidden)") if known else tr("Distance from EM (the truth is not known)")
        )
    answers |= {"EM": best.rho} | {shortcut.name: shortcut.rho for shortcut in shortcuts}
    rho, drawn = np.array(list(answers.values())), drawn_part(run)[0]
    names, rows = [best.names[k] for k in drawn], named_axis(list(answers), reverse=True)
    # The few that are drawn of a large group may hold a tiny share of it.
    tags, longest = tags_of(names), float(rho[:, drawn].sum(axis=1).max()) or 1.0
    digits = 2 + max(int(-np.log10(longest)), 0)
    stacks = [
        bars(
            rho[:, k],
            colour,
            text=[f"{label(tag)} {v:.{digits}f}" for v in rho[:, k]],
            name=label(name if name == tag else f"{tag}: {name}"),
        )
        | {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
        for k, name, tag, colour in zip(drawn, names, tags, COLOURS, strict=False)
    ]
    rho_axis = axis("ρ", range=[0, round(longest, digits + 2)])
    shares = figure(stacks, rho_axis, rows, (135, 14, 6, 42), barmode="stack", showlegend=tags != names)
    shares["layout"]["legend"] = shares["layout"].get("legend", {}) | {"traceorder": "normal"}
    shares["layout"]["uniformtext"] = {"minsize": 11, "mode": "hide"}  # or a narrow bar's text shrinks to a smudge
    # Half the summed differences is the share of molecules that the first row gives to another transcript.
    errors = 100 * np.abs(rho - rho[0]).sum(axis=1) / 2
    words = [""] + [f"{error:.1f}%" for error in errors[1:]]
    x_axis = axis(measure, range=[0, max(errors.max(), 1) * 1.25], ticksuffix="%")
    wrong = figure([bars(errors, HEAT, text=words, textposition="outside")], x_axis, rows, (135, 14, 6, 42))
    hint = tr("The share of the molecules that each method gives each transcript.")
    return [
        Panel(
            "answers",
            tr("Each method's answer"),
            hint,
            shares,
            table(tr("Method"), list(answers), names, values=rounded(rho[:, drawn])),
        ),
        Panel(
            "errors",
            against,
            advice,
            wrong,
            table(tr("Method"), list(answers), ["%"], values=rounded(errors[:, None])),
        ),
    ]


def speed_panels(run: RnaSeqRun, best: rnaseq.Fit, fast: AcceleratedPath) -> list[Panel]:
    trace = run.trace
    plain = np.array([params.alpha for params in trace.params[: trace.iterations + 1]])  # without a last jump
    k = int(np.abs(best.alpha - plain[0]).argmax())
    x_axis = axis(tr("E- and M-steps used"), range=[0, 1.03 * max(trace.iterations, fast.updates[-1], 1)])

    def panel(name: str, title: str, hint: str, slow: Floats, quick: Floats, y_axis: Plotly) -> Panel:
        lines = [
            curve(np.arange(len(slow)), rounded(slow, 6), BLUE, 0, tr("plain EM")),
            curve(fast.updates, rounded(quick, 6), ORANGE, 1, tr("accelerated EM"), mode="lines+markers"),
        ]
        values = rounded([slow[np.minimum(fast.updates, len(slow) - 1)], quick], 6).T
        numbers = table(tr("Updates"), fast.updates, [tr("plain"), tr("accelerated")], values=values)
        return Panel(name, title, hint, figure(lines, x_axis, y_axis, (62, 14, 28, 44), showlegend=True), numbers)

    slow_gap, quick_gap = (
        np.maximum(best.log_likelihood - values, 1e-9)
        for values in (trace.objective[: len(plain)], fast.log_likelihood)
    )
    title, hint = tr("α of {name}", name=best.names[k]), tr("The share that has furthest to go.")
    share = panel("share", title, hint, plain[:, k], fast.alpha[:, k], axis())
    title, hint = tr("log L still to gain"), tr("The distance below the maximum.")
    gap = panel("gap", title, hint, slow_gap, quick_gap, axis(type="log", exponentformat="power"))
    return [share, gap]
