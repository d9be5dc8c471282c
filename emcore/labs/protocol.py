"""What the app and the course need from a lab. They ask a lab for nothing else."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

from emcore import em
from emcore.arrays import Floats, Ints
from emcore.course.exercise_parts import Topic
from emcore.course.slips import Fault
from emcore.language import tr
from emcore.paths import ASSETS
from emcore.player.panel import Panel
from emcore.player.payload import Player
from emcore.progress import Progress
from emcore.scenario import Scenario


@runtime_checkable
class Run(Protocol):
    """A scenario, worked out. A lab's own run adds its data, and the truth where that is known."""

    @property
    def scenario(self) -> Scenario: ...

    @property
    def trace(self) -> em.Trace: ...


S = TypeVar("S", bound=Scenario)
R = TypeVar("R", bound=Run)


class Card(NamedTuple):
    """A lab on the home page."""

    question: str
    about: str
    button: str


class Page(NamedTuple):
    """A lab's page in the app. Its address is the lab's name."""

    title: str
    module: str  # whose `show()` draws it. Only the app imports that, so a notebook or a worker needs no Streamlit
    card: Card
    link_text: str  # of a lesson's link to the page
    offline_title: str  # of a downloaded player
    presets: Path = ASSETS / "presets.yaml"  # the page opens on the lab's first


class Onward(NamedTuple):
    """Where a lesson sends the learner from a lab that has no page: to the first example of another."""

    lab: str
    link_text: str


class LessonView(NamedTuple, Generic[R]):
    """A player that a lesson can show in place of the stage."""

    draw: Callable[[R], Player | None]  # None for a run that it cannot draw
    refusal: str  # what the lesson's author is then told
    page_view: str  # the ID of the view that has it on the lab's page


class InCode(Protocol):
    """One run as a student's program would make it: a table of C columns, with a row for each set of parameters.

    The scenario of a lab that has this needs a field `max_iter`.
    """

    def column_names(self) -> list[str]:
        """The C names. The last is "log_likelihood", or "objective" if that has a prior in it."""
        ...

    def rows(self) -> Iterable[Floats]:
        """(C,) for each of the trace's parameters."""
        ...

    def log_likelihoods(self) -> Floats:
        """(rows,) the objective without any prior."""
        ...

    def settings(self) -> str:
        """A sentence with what a program must know besides the data."""
        ...

    def unchecked(self) -> str:
        """Why no program can be checked against this run, if none can."""
        return ""

    def snippet(self) -> str:
        """Python that leaves the run's trace in the variable `run`."""
        ...

    def data_file(self) -> tuple[str, str] | None:
        """The name and text of the run's data, if a plain file can hold it."""
        return None

    def slipped(self, i: int, right: Floats, likelihood: bool) -> Iterable[tuple[Fault, Floats]]:
        """(C,) row i after each fault, if all was right until then. NaN is a cell that the fault says nothing about.

        `right` (C,) is the row without a fault. With `likelihood` its last column is log L, and else the objective.
        """
        return ()

    def in_objective(self, fault: Fault) -> Fault:
        """What a fault in a column of log L is called in a column of the objective."""
        return fault

    def download_label(self) -> str:
        return tr("Every iteration (CSV)")

    def download_columns(self) -> Ints | slice:
        """The indices of the columns that a download has room for."""
        return slice(None)


@dataclass(frozen=True)
class Lab(Generic[S, R]):
    """A model that can be stepped through, with scenarios S and runs R. It has either a `page` or an `onward`."""

    scenario_type: type[S]
    run: Callable[[S, Progress | None], R]
    stage: Callable[[R, Progress | None], Player]
    page: Page | None = None
    onward: Onward | None = None
    # Whether the data is so large that one step, which no stopwatch can interrupt, could hold the server up.
    is_heavy: Callable[[S], bool] = lambda scenario: False
    topics: Mapping[str, Topic] = field(default_factory=dict)  # of exercises, by ID; homework seeds rely on the IDs
    in_code: Callable[[R], InCode] | None = None
    # The run that shows a trace or a result made in Python, or None if that is not of this lab's model.
    adopt: Callable[[object], R | None] = lambda result: None
    lesson_panels: Callable[[R], Sequence[Panel]] = lambda run: ()  # that a lesson may ask for, besides the stage's
    lesson_views: Mapping[str, LessonView[R]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Its ID in scenarios and addresses."""
        return self.scenario_type.model_fields["lab"].default
