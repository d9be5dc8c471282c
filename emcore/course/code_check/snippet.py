"""The parts from which a lab writes the few lines of `emcore` that reproduce a run."""

import numpy as np

from emcore import scenario as sc

MOST_WRITTEN = 1500  # characters of data; more is read from the scenario file
FROM_FILE = '# Get the file from “Save or open”.\nscenario, _ = links.from_file("scenario.json")'
LINE = 80  # characters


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


def program(modules: set[str], lines: list[str]) -> str:
    """Some lines, under the import of the modules of `emcore` that they use."""
    modules = modules | ({"links", "runs"} if FROM_FILE in lines[0] else set())
    return "\n".join([f"from emcore import {', '.join(sorted(modules))}\n", *lines]) + "\n"
