"""The labs' examples, from assets/presets.yaml."""

from functools import cache

import yaml

from emcore.labs.registry import Scenario
from emcore.paths import ASSETS
from emcore.scenario import Frozen


class Preset(Frozen):
    title: str
    about: str
    scenario: Scenario


@cache
def presets(lab: str) -> dict[str, Preset]:
    """A lab's presets by title."""
    every = map(Preset.model_validate, yaml.safe_load((ASSETS / "presets.yaml").read_text("utf-8")))
    return {preset.title: preset for preset in every if preset.scenario.lab == lab}


def first_scenario(lab: str) -> Scenario:
    """What a lab opens on."""
    return next(iter(presets(lab).values())).scenario
