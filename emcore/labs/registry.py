"""Every lab."""

from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from emcore.labs.motif.scenario import MotifScenario
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.scenario import explained

Scenario = RnaSeqScenario | MotifScenario
SCENARIO: TypeAdapter[Scenario] = TypeAdapter(Annotated[Scenario, Field(discriminator="lab")])


def parse(value: object) -> Scenario:
    """A scenario from plain data, as JSON or YAML gives it."""
    try:
        return SCENARIO.validate_python(value)
    except ValidationError as error:
        raise explained(error) from None
