"""RNA-seq answers side by side: EM and its shortcuts, and plain and accelerated EM."""

from collections.abc import Sequence

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage.frames import drawn_part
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


def bars(x: Floats, colour: str, **more: object) -> Plotly:
    return {"type": "bar", "orientation": "h", "x": rounded(x), "marker": {"color": colour}, "hoverinfo": "x", **more}


def shortcut_panels(run: RnaSeqRun, best: rnaseq.Fit, shortcuts: Sequence[rnaseq.Shortcut]) -> list[Panel]:
    """While the truth is unknown or hidden, the errors are distances from EM's answer."""
    if run.truth is not None and run.scenario.reveal:
        answers, against = {"The truth": run.truth}, "Error against the truth"
        measure, advice = "molecules given to the wrong transcript", "Shorter is better."
    else:
        answers, measure, advice = {}, "molecules that EM gives to another transcript", "Shorter is closer to EM."
        known = run.truth is not None
        against = "Distance from EM (the truth is hidden)" if known else "Distance from EM (the truth is not known)"
    answers |= {"EM": best.rho} | {shortcut.name: shortcut.rho for shortcut in shortcuts}
    rho, drawn = np.array(list(answers.values())), drawn_part(run)[0]
    names, rows = [best.names[k] for k in drawn], named_axis(list(answers), reverse=True)
    stacks = [
        bars(
            rho[:, k],
            colour,
            text=[f"{label(name, 6) if len(name) < 7 else n + 1} {v:.2f}" for v in rho[:, k]],
            name=label(name if len(name) < 7 else f"{n + 1}: {name}"),
        )
        | {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
        for n, (k, name, colour) in enumerate(zip(drawn, names, COLOURS, strict=False))
    ]
    shares = figure(
        stacks, axis("ρ", range=[0, 1]), rows, (135, 14, 6, 42), barmode="stack", showlegend=max(map(len, names)) >= 7
    )
    # Half the summed differences is the share of molecules that the first row gives to another transcript.
    errors = 100 * np.abs(rho - rho[0]).sum(axis=1) / 2
    words = [""] + [f"{error:.1f}%" for error in errors[1:]]
    x_axis = axis(measure, range=[0, max(errors.max(), 1) * 1.25], ticksuffix="%")
    wrong = figure([bars(errors, HEAT, text=words, textposition="outside")], x_axis, rows, (135, 14, 6, 42))
    hint = "The share of the molecules that each method gives each transcript."
    return [
        Panel(
            "answers",
            "Each method's answer",
            hint,
            shares,
            table("Method", list(answers), names, values=rounded(rho[:, drawn])),
        ),
        Panel(
            "errors",
            against,
            advice,
            wrong,
            table("Method", list(answers), ["%"], values=rounded(errors[:, None])),
        ),
    ]


def speed_panels(run: RnaSeqRun, best: rnaseq.Fit) -> tuple[list[Panel], int]:
    """Also the number of updates that accelerated EM took."""
    trace = run.trace
    fast = rnaseq.accelerated_path(run.problem, trace.params[0].alpha, max(trace.iterations, 30), trace.tol)
    plain = np.array([params.alpha for params in trace.params[: trace.iterations + 1]])  # without a last jump
    k = int(np.abs(best.alpha - plain[0]).argmax())
    x_axis = axis("E- and M-steps used", range=[0, 1.03 * max(trace.iterations, fast.updates[-1], 1)])

    def panel(name: str, title: str, hint: str, slow: Floats, quick: Floats, y_axis: Plotly) -> Panel:
        lines = [
            curve(np.arange(len(slow)), rounded(slow, 6), BLUE, 0, "plain EM"),
            curve(fast.updates, rounded(quick, 6), ORANGE, 1, "accelerated EM", mode="lines+markers"),
        ]
        values = rounded([slow[np.minimum(fast.updates, len(slow) - 1)], quick], 6).T
        numbers = table("Updates", fast.updates, ["plain", "accelerated"], values=values)
        return Panel(name, title, hint, figure(lines, x_axis, y_axis, (62, 14, 28, 44), showlegend=True), numbers)

    gaps = [
        np.maximum(best.log_likelihood - values, 1e-9)
        for values in (trace.objective[: len(plain)], fast.log_likelihood)
    ]
    return [
        panel(
            "share",
            f"α of {best.names[k]}",
            "The share that has furthest to go.",
            plain[:, k],
            fast.alpha[:, k],
            axis(),
        ),
        panel(
            "gap",
            "log L still to gain",
            "The distance below the maximum.",
            *gaps,
            axis(type="log", exponentformat="power"),
        ),  # type: ignore[call-arg]
    ], int(fast.updates[-1])
