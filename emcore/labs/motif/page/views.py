"""The motif lab's views."""

import streamlit as st

from emcore import limits, motif
from emcore import scenario as sc
from emcore.labs.motif.lab import MOTIF
from emcore.labs.motif.page.sidebar import inputs
from emcore.labs.motif.run import MotifRun, as_searched
from emcore.labs.motif.scenario import BestWindow, MotifScenario, WordStart
from emcore.labs.motif.stage.assembly import fetched
from emcore.labs.motif.stage.logo import logo_svg
from emcore.labs.motif.views import actions, figures, maths
from emcore.motif.sequences import PROTEIN
from emcore.player.payload import Gallery
from emcore.ui import component, computing, jobs, workbench
from emcore.ui.session import LAST, LabState
from emcore.ui.workbench import Action, View

MOST_LOGOS = 6
VERDICTS = {
    "beats chance": "**{} beats chance.** A fresh search found it, and finds nothing as good in shuffled letters.",
    "too close to call": "**{} is too close to call.** A fresh search found it. It beats the shuffles, but weakly.",
    "no better than chance": "**{} is no better than chance.** A fresh search found it, and does as well on shuffles.",
}
Shown = workbench.Shown[MotifScenario, MotifRun]


def _steps(shown: Shown) -> None:
    match component.event("stage"):
        case {"cell": str(cell), "step": int(step)}:
            shown.play("stage", shown.packed, shown.worked_out(fetched, shown.run, cell, step) or {})
        case {"start": {"word": str(word)}}:
            shown.restart(sc.changed(shown.scenario, start=sc.make(WordStart, word=word)))
        case _:
            shown.play("stage", shown.packed)


def _data_and_model(scenario: MotifScenario) -> MotifScenario:
    """A scenario without the settings that no search depends on."""
    return sc.changed(scenario, start=BestWindow(), select_sites=False, logo="bits", reveal=False)


def _local_optima(shown: Shown) -> None:
    scenario = sc.changed(as_searched(shown.scenario), hard=shown.scenario.hard, cap=shown.scenario.cap)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(
            "EM only climbs, so where it ends depends on where it starts. Each start here is a window of the data."
        )
        option = shown.state.option_widget("starts", range(1, limits.MOTIF_STARTS + 1), 100)
        starts = st.number_input("Starts", 1, limits.MOTIF_STARTS, step=50, width=130, **option)
    plain, label = _data_and_model(scenario), "Running EM from each start…"
    optima = computing.worked_out(shown.state, plain, actions.many_starts, plain, starts, label=label)
    component.draw("endings", Gallery([figures.endings_panel(optima)], 1, 14))
    alphabet = shown.run.model.windows.alphabet
    component.draw("optima", Gallery(figures.optimum_panels(optima[:MOST_LOGOS], alphabet, scenario.logo), 3, 7.5))
    chosen = st.selectbox(
        "Step through an optimum",
        range(len(optima)),
        None,
        format_func=lambda rank: f"{rank + 1}. {optima[rank][0].best.consensus} {optima[rank][1]}",
        placeholder=f"Step through one of the {len(optima)} optima",
        label_visibility="collapsed",
    )
    word = component.event("endings").get("point", None if chosen is None else optima[chosen][0].best.start)
    if isinstance(word, str):
        shown.restart(sc.changed(scenario, start=sc.make(WordStart, word=word)))


def _given_d(scenario: MotifScenario) -> tuple[str, range, None, str]:
    """The option that holds the d which a search may be given. It is forgotten when W, or the planted d, changes."""
    return "d", range(scenario.width), None, f"{scenario.width} {getattr(scenario.data, 'mutations', None)}"


def _find_label(state: LabState[MotifScenario], scenario: MotifScenario | None) -> str:
    mutations = state.option(*_given_d(scenario)) if scenario else None
    return "Find the motif" if mutations is None else f"Find the motif, given d = {mutations}"


def _find(shown: Shown) -> None:
    mutations = shown.state.option(*_given_d(shown.scenario))
    shown.restart(jobs.run("Searching…", actions.find, shown.scenario, mutations), LAST)


def _search(shown: Shown) -> None:
    scenario = shown.scenario
    st.markdown(
        "**Find the motif** grows words that every sequence nearly holds, starts EM from many of them, then shifts and "
        "polishes the best. It sees only the letters and W, never the planted sites. A search always finds something, "
        "so check it against shuffled sequences."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label, hint = "Changes in each site, d", "If you give it, “Find the motif” uses it too."
        mutations = st.number_input(
            label,
            0,
            scenario.width - 1,
            None,
            placeholder="Not known",
            help=hint,
            width=200,
            **shown.state.option_widget(*_given_d(scenario)),
        )
        check = st.button("Check against chance")
    key = _data_and_model(scenario), mutations
    if check:
        shown.state.kept(
            "chance", key, lambda: jobs.run("Searching shuffles…", actions.against_chance, scenario, mutations)
        )
    if chance := shown.state.known("chance", key):
        st.markdown(VERDICTS[chance.verdict].format(chance.found.consensus))
        if chance.found.consensus != shown.run.consensus:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"The run in the player ends on {shown.run.consensus}, which was not judged.", width="content"
                )
                if st.button(f"Step through {chance.found.consensus}"):
                    shown.restart(actions.winning_run(scenario, chance.found), LAST)
        component.draw("chance", Gallery([figures.chance_panel(chance)], 1, 11))


def _projection(shown: Shown) -> None:
    scenario = shown.scenario
    windows, width = shown.run.model.windows, scenario.width
    st.markdown(
        "Buhler and Tompa's method picks k columns at random and puts windows with the same letters there in one "
        "bucket. In a lucky trial several sites have no change in those columns, "
        "and their bucket is a good start for EM."
    )

    def number(name: str, label: str, high: int, usual: int, low: int = 1) -> int:
        """It returns to its usual value when that, or its range, changes."""
        option = shown.state.option_widget(name, range(low, high + 1), min(usual, high), f"{high} {usual}")
        return st.number_input(label, low, high, width=125, **option)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        d = number("changes", "Changed letters d", width - 1, getattr(scenario.data, "mutations", width // 4), low=0)
        k = number("columns", "Columns k", width - d, 7 if len(windows) > 4**6 else 5)
        s = number("bucket", "Bucket size s", len(windows.first), motif.bucket_size_needed(windows, d, k))
        m = number(
            "trials", "Trials m", limits.PROJECTION_TRIALS, motif.trials_needed(len(windows.first), width, d, k, s)
        )
        trial = number("trial", "Trial to draw", min(m, 50), 1)
        go = st.button("Run PROJECTION")
    if go:
        shown.restart(jobs.run("Projecting…", actions.project, scenario, d, k, s, m), LAST)
    panels = shown.worked_out(actions.trial_picture, scenario, k, s, trial - 1)
    component.draw("buckets", Gallery(panels, 2, 23))


def _searching(shown: Shown) -> None:
    parts = {
        "our-search-and-chance": View("Our search, and chance", _search),
        "projection": View("PROJECTION", _projection),
    }
    workbench.tabs(shown, "search", parts)


def _downloads(shown: Shown) -> None:
    trace, alphabet, scale = shown.run.trace, shown.run.model.windows.alphabet, shown.scenario.logo
    workbench.download("Motif (MEME)", "motif.meme", jobs.for_download(motif.to_meme, trace))
    if alphabet != PROTEIN:
        workbench.download("Motif (JASPAR)", "motif.jaspar", jobs.for_download(motif.to_jaspar, trace))
    workbench.download("Sites (TSV)", "sites.tsv", jobs.for_download(motif.sites_tsv, trace))
    workbench.download("Logo (SVG)", "logo.svg", lambda: logo_svg(trace.params[-1].pwm, alphabet, scale))


def show() -> None:
    views: dict[str, View[MotifScenario, MotifRun]] = {
        "steps": View("Step through", _steps),
        "optima": View("Local optima", _local_optima),
        "search": View("Search", _searching),
        "maths": workbench.maths(maths.worked_derivation, maths.in_numpy),
    }
    workbench.show(MOTIF, inputs, views, _downloads, Action(_find_label, _find))
