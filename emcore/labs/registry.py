"""Every lab. This is the only module outside a lab's package that imports from it."""

from functools import cache, reduce
from operator import or_
from typing import Annotated, cast

from pydantic import Field, TypeAdapter, ValidationError

from emcore.labs.coins.lab import COINS
from emcore.labs.motif.lab import MOTIF, sequences_of
from emcore.labs.protocol import InCode, Lab, Page, Run
from emcore.labs.rnaseq.lab import RNASEQ, reads_of
from emcore.scenario import Scenario, explained

__all__ = ["LABS", "in_code", "pages", "parse", "reads_of", "scenario_reader", "sequences_of"]

# A lab takes only its own scenarios and runs. The cast is safe because callers look it up by `scenario.lab`.
LABS = {lab.name: lab for lab in cast(list[Lab[Scenario, Run]], [RNASEQ, MOTIF, COINS])}


def pages() -> dict[str, Page]:
    """The page of each lab that has one, by the lab's name."""
    return {name: lab.page for name, lab in LABS.items() if lab.page}


def in_code(run: Run) -> InCode:
    """A run as a student's program would make it. Its lab must offer that."""
    make = LABS[run.scenario.lab].in_code
    assert make is not None
    return make(run)


@cache
def scenario_reader(*labs: str) -> TypeAdapter[Scenario]:
    """What validates a scenario of any of these labs."""
    any_of = reduce(or_, (LABS[name].scenario_type for name in labs))
    return TypeAdapter(cast(type[Scenario], Annotated[any_of, Field(discriminator="lab")]))


def parse(value: object) -> Scenario:
    """A scenario that a page can open, from plain data as JSON or YAML gives it."""
    try:
        return scenario_reader(*pages()).validate_python(value)
    except ValidationError as error:
        raise explained(error) from None
