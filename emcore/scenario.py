"""A scenario: all that a run needs. A preset, a lesson, a link and a scenario file each hold one.

These fields are the stored format, so a change to them needs a new version in `links`. The types check shapes and
sizes. Whether the numbers make sense together is checked by the models, when `runs` builds the run.
"""

from collections.abc import Sized
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from emcore.errors import InputError

Name = Annotated[str, Field(max_length=1000)]
Amount = Annotated[float, Field(ge=0, le=1e15)]
Whole = Annotated[int, Field(ge=0, le=10**9)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Scenario(Frozen):
    """Each lab has a subclass, in which `lab` is its name and the default."""

    lab: str
    drawn_only: ClassVar[set[str]] = set()  # the settings that leave the run, and so the player's step, as it is


def data_of(scenario: Scenario) -> Frozen:
    """A scenario's `data`. One that does not set its data apart from its settings is all data."""
    return getattr(scenario, "data", scenario)


def same_size(*parts: Sized | None) -> None:
    if len({len(part) for part in parts if part is not None}) > 1:
        raise ValueError("its rows and columns do not belong together")


F = TypeVar("F", bound=Frozen)


def reason(fault: ErrorDetails) -> str:
    """One of pydantic's errors as a sentence, without its full stop."""
    context = fault.get("ctx", {})
    field, choices = (str(context.get(name)).replace("'", "") for name in ("discriminator", "expected_tags"))
    plain = {
        "union_tag_invalid": f"Its “{field}” must be one of these: {choices}",
        "union_tag_not_found": f"It needs a “{field}”",
        "model_attributes_type": "It must be a group of named fields",
    }
    return plain.get(fault["type"]) or fault["msg"].removeprefix("Value error, ").rstrip(".")


def explained(error: ValidationError) -> InputError:
    """The first fault in a scenario, in words for its user."""
    first = error.errors()[0]
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "scenario")
    why = reason(first)
    return InputError(f"The value of “{field[:40]}” cannot be used. {why[:1].upper()}{why[1:200]}.")


def make(kind: type[F], /, **fields: Any) -> F:
    """A part of a scenario from a user's values."""
    try:
        return kind(**fields)
    except ValidationError as error:
        raise explained(error) from None


def changed(part: F, /, **fields: Any) -> F:
    """A validated copy with some fields replaced."""
    return make(type(part), **{**dict(part), **fields})
