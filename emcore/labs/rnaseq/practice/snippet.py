"""The lines of `emcore` that reproduce an RNA-seq run."""

from emcore.course.code_check.snippet import FROM_FILE, MOST_WRITTEN, call, literal, program, unusual
from emcore.labs.rnaseq.run import RnaSeqRun, ticks
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix, RealGene, UploadedGroup


def _problem_lines(data: Matrix | GeneRecipe | UploadedGroup | RealGene) -> str:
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


def snippet(run: RnaSeqRun) -> str:
    scenario, problem = run.scenario, _problem_lines(run.scenario.data)
    match scenario.start:
        case "alpha":
            start = []
        case "rho":
            start = ["start=problem.effective_lengths"]
        case shares:
            start = [f"start={'scenario.start' if FROM_FILE in problem else literal(shares)}"]
    # A very large problem is stopped before the scenario's own limit.
    limit = scenario.max_iter if run.trace.converged else run.trace.iterations
    trace = call(
        "run", "rnaseq.trace", "problem", *start, max_iter=limit, tol=scenario.tol, **unusual(scenario, "until")
    )
    jump = [call("run", "rnaseq.with_jump", "run", "rnaseq.fit(problem)")] if scenario.jump else []
    return program({"rnaseq"}, [problem, trace, *jump, "print(run.params[-1].alpha)"])
