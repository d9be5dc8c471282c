"""The labs' examples, from the YAML file that each lab's page names."""

from dataclasses import dataclass
from functools import cache
from typing import Generic, cast

import yaml

from emcore.labs.protocol import Lab, R, S
from emcore.labs.registry import LABS, pages, parse
from emcore.scenario import Scenario


@dataclass(frozen=True)
class Preset(Generic[S]):
    id: str  # the title, if its entry has none
    title: str
    about: str
    scenario: S
    figure: str = ""  # the published figure that it stands for, which the list of examples names


@cache
def _read(lab: str) -> list[Preset[Scenario]]:
    entries = yaml.safe_load(pages()[lab].presets.read_text("utf-8"))
    every = (
        Preset(e.get("id", e["title"]), e["title"], e["about"], parse(e["scenario"]), e.get("figure", ""))
        for e in entries
    )
    return [preset for preset in every if preset.scenario.lab == lab]


def presets_by_id(lab: Lab[S, R]) -> dict[str, Preset[S]]:
    """A lab's presets, as the app refers to them."""
    return {preset.id: cast(Preset[S], preset) for preset in _read(lab.name)} if lab.page else {}


def presets(lab: str) -> dict[str, Preset[Scenario]]:
    """The presets of the lab of this name, by title."""
    return {preset.title: preset for preset in presets_by_id(LABS[lab]).values()}


def first_scenario(lab: str) -> Scenario:
    """What the lab of this name opens on."""
    return _read(lab)[0].scenario
