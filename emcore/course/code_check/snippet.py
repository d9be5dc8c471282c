"""The few lines of `emcore` that reproduce a lab's run. They leave it in the variable `run`."""

import numpy as np

from emcore import scenario as sc
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import Letters, Planting, PwmStart, RandomStart, RealSequences, RouteStart
from emcore.labs.rnaseq.run import RnaSeqRun, ticks
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix, RealGene, UploadedGroup
from emcore.runs import Run

MOST_WRITTEN = 1500  # characters of data; more is read from the scenario file
FROM_FILE = '# Get the file from “Save or open”.\nscenario, _ = links.from_file("scenario.json")'
LINE = 38  # characters that fit beside the derivation


def literal(value: object) -> str:
    """Python for plain data. repr escapes whatever a name holds."""
    if isinstance(value, tuple | list | np.ndarray):
        return f"[{', '.join(map(literal, value))}]"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else repr(value)


def call(target: str, function: str, *given: str, **named: object) -> str:
    """`given` are expressions, and `named` plain data."""
    arguments = [*given, *(f"{name}={literal(value)}" for name, value in named.items())]
    if len(line := f"{target} = {function}({', '.join(arguments)})") <= LINE:
        return line
    lines = [f"{target} = {function}("]
    for argument in arguments:
        if len(lines) == 1 or len(lines[-1]) + len(argument) + 2 > LINE:
            lines.append("   ")
        lines[-1] += f" {argument},"
    return "\n".join([*lines, ")"])


def unusual(part: sc.Frozen, *names: str) -> dict[str, object]:
    """The fields that differ from their defaults, which are also those of the functions."""
    return part.model_dump(include=set(names), exclude_defaults=True)


def problem_lines(data: Matrix | GeneRecipe | UploadedGroup | RealGene) -> str:
    match data:
        case Matrix():
            fields = data.model_dump(include={"lengths", "read_length", "counts", "names"})
            lines = call("problem", "rnaseq.Problem.from_matrix", y=ticks(data.fits, len(data.names)), **fields)
        case GeneRecipe():
            gene = {"names": data.names, "exon_lengths": data.exons, "has_exon": ticks(data.has, len(data.exons))}
            reads = {"copies": data.copies, "read_length": data.read_length, "n_reads": data.reads, "seed": data.seed}
            lines = call("problem", "rnaseq.simulate", **gene, **reads) + ".problem"
        case RealGene():
            lines = f"problem = rnaseq.{data.name}().problem"
        case UploadedGroup():
            lines = ""
    return lines if 0 < len(lines) <= MOST_WRITTEN else f"{FROM_FILE}\nproblem = runs.reads_of(scenario.data).problem"


def rnaseq_lines(run: RnaSeqRun) -> list[str]:
    scenario, problem = run.scenario, problem_lines(run.scenario.data)
    match scenario.start:
        case "alpha":
            start = []
        case "rho":
            start = ["start=problem.effective_lengths"]
        case shares:
            start = [f"start={'scenario.start' if FROM_FILE in problem else literal(shares)}"]
    # A very large problem is stopped before the scenario's own limit.
    limit = scenario.max_iter if run.trace.converged else run.trace.iterations
    trace = call("run", "rnaseq.trace", "problem", *start, max_iter=limit, tol=scenario.tol)
    jump = [call("run", "rnaseq.with_jump", "run", "rnaseq.fit(problem)")] if scenario.jump else []
    return [problem, trace, *jump, "print(run.params[-1].alpha)"]


def sequence_lines(data: Planting | Letters | RealSequences) -> str:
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


def start_lines(run: MotifRun) -> str:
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


def motif_lines(run: MotifRun) -> list[str]:
    scenario, stop = run.scenario, run.scenario.model_dump(include={"max_iter", "tol"})
    options = {"kind": scenario.model, "pseudocount": scenario.pseudocount}
    function, start = ("motif.replay", "route") if isinstance(scenario.start, RouteStart) else ("em.run", "start")
    moved = run.trace.steps[-1].kind == "move"
    return [
        sequence_lines(scenario.data),
        call("windows", "motif.Windows.of", "sequences", width=scenario.width, **unusual(scenario, "both_strands")),
        call("model", "motif.MotifModel", "windows", **options, **unusual(scenario, "fit_background", "hard", "cap")),
        start_lines(run),
        call("run", function, "model", start, **stop),
        *([call("run", "motif.with_site_selection", "run")] if start == "start" and moved else []),
        "print(run.params[-1].pwm)",
    ]


def snippet(run: Run) -> str:
    if isinstance(run, RnaSeqRun):
        lines, modules = rnaseq_lines(run), {"rnaseq"}
    else:
        lines, modules = (
            motif_lines(run),
            {"motif"} if isinstance(run.scenario.start, RouteStart) else {"em", "motif"},
        )
        modules |= {"paths"} if isinstance(run.scenario.data, RealSequences) else set()
    modules |= {"links", "runs"} if FROM_FILE in lines[0] else set()
    return "\n".join([f"from emcore import {', '.join(sorted(modules))}\n", *lines]) + "\n"
