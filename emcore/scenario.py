"""A scenario: all that a run needs. A preset, a lesson, a link and a scenario file each hold one.

These fields are the stored format, so a change to them needs a new version in `links`. The types check shapes and
sizes. Whether the numbers make sense together is checked by the models, when `runs` builds the run.
"""

from collections.abc import Sized
from typing import Annotated, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from emcore.errors import InputError
from emcore.language import phrase, tr

Name = Annotated[str, Field(max_length=1000)]
Amount = Annotated[float, Field(ge=0, le=1e15)]
Whole = Annotated[int, Field(ge=0, le=10**9)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]

REASONS = {  # by the type of pydantic's error, whose context fills the fields
    "missing": phrase("Field required"),
    "extra_forbidden": phrase("There is no such field"),
    "union_tag_invalid": phrase("Its “{discriminator}” must be one of these: {expected_tags}"),
    "union_tag_not_found": phrase("It needs a “{discriminator}”"),
    "literal_error": phrase("It must be one of these: {expected}"),
    "greater_than": phrase("It must be more than {gt}"),
    "greater_than_equal": phrase("It must be at least {ge}"),
    "less_than": phrase("It must be less than {lt}"),
    "less_than_equal": phrase("It must be at most {le}"),
    "too_short": phrase("It has too few items: the least is {min_length}"),
    "too_long": phrase("It has too many items: the most is {max_length}"),
    "string_too_short": phrase("It has too few characters: the least is {min_length}"),
    "string_too_long": phrase("It has too many characters: the most is {max_length}"),
    "string_pattern_mismatch": phrase("It must match the pattern {pattern}"),
    "string_type": phrase("It must be text"),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], phrase("It must be a whole number")),
    **dict.fromkeys(["float_type", "float_parsing", "finite_number"], phrase("It must be a finite number")),
    **dict.fromkeys(["bool_type", "bool_parsing"], phrase("It must be true or false")),
    **dict.fromkeys(["tuple_type", "list_type"], phrase("It must be a list")),
    **dict.fromkeys(["model_attributes_type", "model_type", "dict_type"], phrase("It must be a group of named fields")),
}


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
        raise ValueError(tr("its rows and columns do not belong together"))


F = TypeVar("F", bound=Frozen)


def reason(fault: ErrorDetails) -> str:
    """One of pydantic's errors as a sentence, without its full stop. A rare one stays in pydantic's own English."""
    if fault["type"] not in REASONS:
        return fault["msg"].removeprefix("Value error, ").rstrip(".。")
    return tr(REASONS[fault["type"]], **{name: _written(value) for name, value in fault.get("ctx", {}).items()})


def _written(value: object) -> str:
    """A limit, or pydantic's list of choices."""
    if isinstance(value, int | float):
        return f"{value:,.16g}"
    return str(value).replace("'", "").replace(" or ", ", ")


def explained(error: ValidationError) -> InputError:
    """The first fault in a scenario, in words for its user."""
    first = error.errors()[0]
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "scenario")
    why = reason(first)
    said = tr("The value of “{field}” cannot be used. {reason}.", field=field[:40], reason=why[:1].upper() + why[1:200])
    return InputError(said)


def make(kind: type[F], /, **fields: object) -> F:
    """A part of a scenario from a user's values."""
    try:
        return kind(**fields)
    except ValidationError as error:
        raise explained(error) from None


def changed(part: F, /, **fields: object) -> F:
    """A validated copy with some fields replaced."""
    return make(type(part), **{**dict(part), **fields})
