"""The lines of `emcore` that reproduce a motif run."""

from emcore.course.code_check.snippet import FROM_FILE, MOST_WRITTEN, call, literal, program, unusual
from emcore.labs.motif.run import MotifRun, start_params
from emcore.labs.motif.scenario import Letters, Planting, PwmStart, RandomStart, RealSequences, RouteStart, SitesStart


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


def _model_lines(run: MotifRun) -> list[str]:
    scenario, held = run.scenario, run.model.held_background
    options = {"kind": scenario.model, "pseudocount": scenario.pseudocount} | unusual(
        scenario, "fit_background", "hard", "cap"
    )
    lines = [call("sequences", "sequences.without", repr(list(scenario.erased)))] if scenario.erased else []
    if lines and len(lines[0]) > MOST_WRITTEN:
        lines = [f"{FROM_FILE}\nsequences = sequences.without(scenario.erased)"]
    lines += [
        call("windows", "motif.Windows.of", "sequences", width=scenario.width, **unusual(scenario, "both_strands")),
    ]
    if not run.model.context.independent:
        lines.append(call("context", "motif.Context", **unusual(scenario, "order", "repeats")))
        return [*lines, call("model", "motif.MotifModel", "windows", "context=context", **options)]
    lines.append(call("model", "motif.MotifModel", "windows", **options))
    return [*lines, call("model", "model.holding", literal(held))] if held else lines


def _start_lines(run: MotifRun) -> list[str]:
    scenario, first = run.scenario, start_params(run.model, run.scenario)
    match start := scenario.start:
        case RandomStart():
            lines = [call("start", "motif.starts.at_random", "model", seed=start.seed)]
        case SitesStart():
            lines = [f"sites = {list(start.sites)}", call("start", "motif.starts.from_sites", "model", "sites")]
        case PwmStart():
            own = start.background and run.model.context.independent and not scenario.start_background
            params = call(
                "start", "motif.Params", pwm=start.pwm, background=start.background if own else first.background
            )
            return [params, "start = model.checked(start)"]
        case _:
            word = first.consensus(run.model.windows.alphabet)
            lines = [call("start", "motif.starts.from_word", "model", literal(word), **unusual(start, "weight"))]
    if scenario.start_background and run.model.context.independent:
        lines += [
            call("start", "motif.Params", "start.pwm", literal(scenario.start_background)),
            "start = model.checked(start)",
        ]
    return lines


def _run_lines(run: MotifRun) -> list[str]:
    scenario, start = run.scenario, run.scenario.start
    stop = scenario.model_dump(include={"max_iter", "tol"})
    if isinstance(start, RouteStart):
        route = call("route", "motif.Route", **start.model_dump(exclude={"kind", "chosen"}, exclude_defaults=True))
        given = [call("model", "model.given", literal(scenario.start_background))] if run.model.start_background else []
        return [*given, route, call("run", "motif.replay", "model", "route", **stop)]
    if not scenario.gibbs:
        selection = [call("run", "motif.with_site_selection", "run")] if run.trace.steps[-1].kind == "move" else []
        return [
            *_start_lines(run),
            call("run", "em.run", "model", "start", **stop, **unusual(scenario, "until")),
            *selection,
        ]
    draws = {"draws": scenario.max_iter, "seed": scenario.seed}
    if isinstance(start, RandomStart):
        return [call("run", "motif.sampling.sample", "model", **draws)]
    sites = call("sites", "motif.starts.first_sites", "model", "start", *["sites"] * isinstance(start, SitesStart))
    return [*_start_lines(run), sites, call("run", "motif.sampling.sample", "model", "sites=sites", **draws)]


def snippet(run: MotifRun) -> str:
    scenario = run.scenario
    lines = [_sequence_lines(scenario.data), *_model_lines(run), *_run_lines(run), "print(run.params[-1].pwm)"]
    modules = {"motif"} if scenario.gibbs or isinstance(scenario.start, RouteStart) else {"em", "motif"}
    modules |= {"paths"} if isinstance(scenario.data, RealSequences) else set()
    return program(modules | ({"links"} if any(FROM_FILE in line for line in lines) else set()), lines)
