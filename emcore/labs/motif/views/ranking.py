"""The motifs that a search finds, as a ranked list: each one's verdict, logo and sites, and the run that replays it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emcore import motif
from emcore.arrays import Floats
from emcore.labs.motif.scenario import MotifScenario
from emcore.labs.motif.stage.logo import Scale, logo_panel
from emcore.labs.motif.stage.mechanism import sites_table
from emcore.language import tr
from emcore.motif.model import last_z
from emcore.player.panel import HEAT, SOFT, Panel, axis, figure

BARS = 10  # in the picture of where the sites lie


@dataclass(frozen=True, eq=False)
class Listed:
    """One motif of the list. It leaves out the trace, which is large."""

    scenario: MotifScenario
    consensus: str
    verdict: str
    evidence: float
    pwm: Floats
    alphabet: str
    places: Panel

    def panels(self, scale: Scale) -> Sequence[Panel]:
        return [logo_panel(self.pwm[None], self.alphabet, scale), self.places]


def listed(found: motif.Found, scenario: MotifScenario) -> Listed:
    """`scenario` replays the motif's winning run."""
    facts = found.consensus, found.verdict, found.evidence, found.pwm, found.model.windows.alphabet
    return Listed(scenario, *facts, places_panel(found))


def places_panel(found: motif.Found) -> Panel:
    """Where the sites lie along their sequences, against an even spread. Its table lists them."""
    windows, z = found.model.windows, last_z(found.trace)
    sites, lengths = found.model.site_model.chosen(z), np.diff(windows.sequences.offsets)
    middles = windows.start + np.ceil(windows.width / 2)  # of each window, counted from 1
    if lengths.min() == lengths.max():
        # Bars of whole letters, or some would hold more windows than their neighbours.
        each = -(-lengths[0] // BARS)
        title, places = tr("position (dashed: if spread evenly)"), middles
        edges = np.arange(0, lengths[0] + each, each) + 0.5
    else:
        title = tr("position in % (dashed: if spread evenly)")
        places = 100 * (middles - 0.5) / lengths[windows.sequence]
        edges = np.linspace(0, 100, BARS + 1)
    counts, centres = np.histogram(places[sites], edges)[0], (edges[1:] + edges[:-1]) / 2
    even = np.histogram(places, edges)[0] * len(sites) / len(windows)
    bars = {"type": "bar", "x": centres, "y": counts, "width": 0.9 * np.diff(edges), "marker": {"color": HEAT}}
    line = {"type": "scatter", "mode": "lines", "x": centres, "y": even.round(2)}
    data = [
        bars | {"hoverinfo": "y"},
        line | {"line": {"color": SOFT, "dash": "dash"}, "hoverinfo": "skip"},
    ]
    x_axis = axis(title, range=[edges[0], edges[-1]], showgrid=False)
    highest = max(counts.max(), even.max(), 1)
    y_axis = axis(tr("sites"), range=[0, 1.1 * highest], nticks=3, dtick=1 if highest < 3 else None)
    drawn = figure(data, x_axis, y_axis)
    hint = tr("In ChIP-seq peaks, the sites of the protein that was pulled down tend to gather at the middle.")
    with_site = len(np.unique(windows.sequence[sites]))
    readout = tr("in {found:,} of {t:,} sequences", found=with_site, t=len(lengths))
    numbers = sites_table(windows, sites, windows.sum_over_strands(z)[sites])
    return Panel("places", tr("Where the sites lie"), hint, drawn, numbers, readout=[readout])
