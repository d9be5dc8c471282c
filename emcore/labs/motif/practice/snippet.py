"""The lines of `emcore` that reproduce a motif run."""

from emcore.course.code_check.snippet import FROM_FILE, MOST_WRITTEN, call, literal, program, unusual
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import Letters, Planting, PwmStart, RandomStart, RealSequences, RouteStart


def _sequence_lines(data: Planting | Letters | RealSequences) -> str:
    match data:
        case Planting():
            recipe = data.model_dump(exclude={"kind"}, exclude_defaults=True)
            return call("sequences", "motif.plant", **recipe) + ".sequences"
        case RealSequences():
            return call("sequences", "motif.read_sequences", f'paths.ASSETS / "examples/{data.name}.fa"')
        case Letters():
            lines = call("sequences", "motif.Sequences.of", literal(data.letters), **unusual(data, "alphabet"))
            return (
                lines if len(lines) <= MOST_WRITTEN else f"{FROM_FILE}\nsequences, _ = runs.sequences_of(scenario.data)"
            )


def _start_lines(run: MotifRun) -> str:
    match start := run.scenario.start:
        case RouteStart():
            return call("route", "motif.Route", **start.model_dump(exclude={"kind"}, exclude_defaults=True))
        case RandomStart():
            return call("start", "motif.starts.at_random", "model", seed=start.seed)
        case PwmStart():
            params = call("start", "motif.Params", pwm=start.pwm, background=start.background)
            return f"{params}\nstart = model.checked(start)"
        case _:
            word = run.trace.params[0].consensus(run.model.windows.alphabet)
            return call("start", "motif.starts.from_word", "model", literal(word))


def _lines(run: MotifRun) -> list[str]:
    scenario, stop = run.scenario, run.scenario.model_dump(include={"max_iter", "tol"})
    options = {"kind": scenario.model, "pseudocount": scenario.pseudocount}
    function, start = ("motif.replay", "route") if isinstance(scenario.start, RouteStart) else ("em.run", "start")
    moved = run.trace.steps[-1].kind == "move"
    return [
        _sequence_lines(scenario.data),
        call("windows", "motif.Windows.of", "sequences", width=scenario.width, **unusual(scenario, "both_strands")),
        call("model", "motif.MotifModel", "windows", **options, **unusual(scenario, "fit_background", "hard", "cap")),
        _start_lines(run),
        call("run", function, "model", start, **stop),
        *([call("run", "motif.with_site_selection", "run")] if start == "start" and moved else []),
        "print(run.params[-1].pwm)",
    ]


def snippet(run: MotifRun) -> str:
    modules = {"motif"} if isinstance(run.scenario.start, RouteStart) else {"em", "motif"}
    return program(modules | ({"paths"} if isinstance(run.scenario.data, RealSequences) else set()), _lines(run))
