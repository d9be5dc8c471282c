"""A whole lab: one coin, some of whose flips were lost."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from emcore import em
from emcore.course.exercise_parts import Exercise, Text, Topic
from emcore.labs.protocol import Card, Lab, Page
from emcore.player.figures import objective_panel
from emcore.player.payload import Player, steps_of
from emcore.scenario import Scenario, Whole


class Flips(Scenario):
    lab: Literal["lost"] = "lost"
    heads: Whole
    tails: Whole
    lost: Whole


@dataclass
class Coin(em.Model):
    flips: Flips

    def e_step(self, theta):
        log_likelihood = self.flips.heads * np.log(theta) + self.flips.tails * np.log(1 - theta)
        return em.Expectation(self.flips.lost * theta, log_likelihood)

    def m_step(self, lost_heads):
        return (self.flips.heads + lost_heads) / (self.flips.heads + self.flips.tails + self.flips.lost)

    def change(self, old, new):
        return abs(new - old)


@dataclass
class CoinRun:
    scenario: Flips
    trace: em.Trace


def stage(run, progress):
    sentences = [f"θ is {run.trace.params[step.params]:.3f}." for step in run.trace.steps]
    panel = objective_panel(run.trace, "log L", "It never falls.")
    return Player(steps_of(run.trace, sentences), [panel], f'"{panel.id}" 1fr / 1fr')


def lost_heads(random):
    lost = random.randint(1, 100)
    statement = f"θ is 0.25, and {lost} flips were lost. How many heads does the E-step count among them?"
    return Exercise(("Heads",), np.array([lost / 4]), [], lambda: Text(statement, "Multiply.", f"{lost} × 0.25"))


LOST = Lab(
    Flips,
    run=lambda flips, progress: CoinRun(flips, em.run(Coin(flips), 0.5, 100, 1e-6)),
    stage=stage,
    page=Page(
        title="Lost flips",
        module=f"{__package__}.page",
        card=Card("How did the lost flips land?", "EM on one coin.", "Watch EM fill them in"),
        link_text="Open this in the lab of lost flips",
        offline_title="EM for lost flips",
        presets=Path(__file__).with_name("presets.yaml"),
    ),
    topics={"lost-heads": Topic("Lost flips: an E-step", lost_heads)},
)
