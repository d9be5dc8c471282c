"""Every lab. This is the only module outside a lab's package that imports from it."""

from functools import cache, reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from emcore.labs.coins.lab import COINS
from emcore.labs.motif.lab import MOTIF
from emcore.labs.protocol import InCode, Lab, Page, Run
from emcore.labs.rnaseq.lab import RNASEQ
from emcore.scenario import Scenario, explained

LABS: dict[str, Lab[Any, Any]] = {lab.name: lab for lab in (RNASEQ, MOTIF, COINS)}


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
    any_of: Any = reduce(or_, (LABS[name].scenario_type for name in labs))
    return TypeAdapter(Annotated[any_of, Field(discriminator="lab")])


def parse(value: object) -> Scenario:
    """A scenario that a page can open, from plain data as JSON or YAML gives it."""
    try:
        return scenario_reader(*pages()).validate_python(value)
    except ValidationError as error:
        raise explained(error) from None
