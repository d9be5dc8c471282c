"""RNA-seq answers side by side: EM and its shortcuts, plain and accelerated EM, and how far each can be trusted."""

from collections.abc import Sequence

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats, Ints
from emcore.figures.common import curve
from emcore.figures.panel import (
    BLUE,
    COLOURS,
    HEAT,
    INK,
    ORANGE,
    Json,
    Panel,
    axis,
    figure,
    label,
    named_axis,
    rounded,
    table,
)
from emcore.figures.rnaseq_frames import drawn_part
from emcore.runs import RnaSeqRun


def bars(x: Floats, colour: str, **more: object) -> Json:
    return {"type": "bar", "orientation": "h", "x": rounded(x), "marker": {"color": colour}, "hoverinfo": "x", **more}


def shortcut_panels(run: RnaSeqRun, best: rnaseq.Fit, shortcuts: Sequence[rnaseq.Shortcut]) -> list[Panel]:
    """Without a truth, the errors are distances from EM's answer."""
    answers = {} if run.truth is None else {"The truth": run.truth}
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
    # Half the summed differences is the share of molecules that went to the wrong transcript.
    errors = 100 * np.abs(rho - rho[0]).sum(axis=1) / 2
    words = [""] + [f"{error:.1f}%" for error in errors[1:]]
    x_axis = axis("molecules given to the wrong transcript", range=[0, max(errors.max(), 1) * 1.25], ticksuffix="%")
    wrong = figure([bars(errors, HEAT, text=words, textposition="outside")], x_axis, rows, (135, 14, 6, 42))
    against = "Error against the truth" if run.truth is not None else "Distance from EM (the truth is not known)"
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
            "Shorter is better.",
            wrong,
            table("Method", list(answers), ["%"], values=rounded(errors[:, None])),
        ),
    ]


def speed_panels(run: RnaSeqRun, best: rnaseq.Fit) -> tuple[list[Panel], int]:
    """Also the number of updates that accelerated EM took."""
    trace = run.trace
    fast = rnaseq.accelerated_path(run.problem, trace.params[0].alpha, max(trace.iterations, 30), trace.tol)
    plain = np.array([params.alpha for params in trace.params])
    k = int(np.abs(best.alpha - plain[0]).argmax())
    x_axis = axis("E- and M-steps used", range=[0, 1.03 * max(trace.iterations, fast.updates[-1], 1)])

    def panel(name: str, title: str, hint: str, slow: Floats, quick: Floats, y_axis: Json) -> Panel:
        lines = [
            curve(np.arange(len(slow)), rounded(slow, 6), BLUE, 0, "plain EM"),
            curve(fast.updates, rounded(quick, 6), ORANGE, 1, "accelerated EM", mode="lines+markers"),
        ]
        values = rounded([slow[np.minimum(fast.updates, len(slow) - 1)], quick], 6).T
        numbers = table("Updates", fast.updates, ["plain", "accelerated"], values=values)
        return Panel(name, title, hint, figure(lines, x_axis, y_axis, (62, 14, 28, 44), showlegend=True), numbers)

    gaps = [np.maximum(best.log_likelihood - values, 1e-9) for values in (trace.objective, fast.log_likelihood)]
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


def interval_panel(best: rnaseq.Fit, interval: Floats | None, of: str, drawn: Ints) -> Panel:
    """A dot for each estimate, with its bootstrap interval. A transcript on a ridge gets a bar and no dot."""
    value, ranges, undecided = getattr(best, of)[drawn], best.ranges(of)[drawn], best.undecided[drawn]
    colours, y = COLOURS[: len(drawn)], np.arange(len(drawn))
    ends = ranges if interval is None else interval[drawn]
    data: list[Json] = [
        bars(np.diff(ranges)[:, 0], INK, base=ranges[:, 0], width=0.5, hoverinfo="skip")
        | {"marker": {"color": colours}},
        {"type": "scatter", "mode": "lines+markers", "line": {"color": INK, "width": 2}, "hoverinfo": "x"}
        | {"marker": {"symbol": "line-ns-open", "size": 12}, "y": np.repeat(y, 3)}
        | {"x": rounded(np.column_stack([ends, np.full(len(y), np.nan)])).ravel()},
        {
            "type": "scatter",
            "mode": "markers",
            "x": rounded(np.where(undecided, np.nan, value)),
            "y": y,
            "hoverinfo": "x",
        }
        | {"marker": {"color": colours, "size": 13, "line": {"color": INK, "width": 1}}},
    ]
    names = [best.names[k] for k in drawn]
    title = {"counts": "Reads", "rho": "ρ: share of molecules"}[of]
    margin = (16 + 7.5 * min(max(map(len, names)), 20), 14, 6, 24)
    x_axis = axis(range=[-0.02 * ends.max(), 1.06 * ends.max()])
    drawing = figure(data, x_axis, named_axis([label(name, 20) for name in names], reverse=True), margin)
    columns = ["least equally good", "greatest equally good", "interval from", "interval to"]
    numbers = table("Transcript", names, columns, values=rounded(np.column_stack([ranges, ends])))
    key = ["dot: estimate"] * (not undecided.all()) + ["bar: equally good answers"] * bool(undecided.any())
    key += ["line: 95% interval"] * (interval is not None)
    return Panel(of, title, ", ".join(key), drawing, numbers, readout=[" · ".join(key)])
