"""The motif lab's views."""

from functools import partial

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
from emcore.language import phrase, tr, tr_in
from emcore.motif.search.cautions import STANDS_OUT
from emcore.motif.sequences import PROTEIN
from emcore.player.payload import Gallery
from emcore.ui import component, computing, jobs, workbench
from emcore.ui.session import LAST, LabState
from emcore.ui.workbench import Action, View

MOST_LOGOS = 6
VERDICTS = {
    "beats chance": phrase("**{rank}. {word} beats chance.**"),
    "too close to call": phrase("**{rank}. {word} is too close to call.**"),
    "no better than chance": phrase("**{rank}. {word} is no better than chance.**"),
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
            tr("EM only climbs, so where it ends depends on where it starts. Each start here is a window of the data.")
        )
        option = shown.state.option_widget("starts", range(1, limits.MOTIF_STARTS + 1), 100)
        starts = st.number_input(tr_in("how many", "Starts"), 1, limits.MOTIF_STARTS, step=50, width=130, **option)
    plain, label = _data_and_model(scenario), tr("Running EM from each start…")
    optima = computing.worked_out(shown.state, plain, actions.many_starts, plain, starts, label=label)
    component.draw("endings", Gallery([figures.endings_panel(optima)], 1, 14))
    alphabet = shown.run.model.windows.alphabet
    component.draw("optima", Gallery(figures.optimum_panels(optima[:MOST_LOGOS], alphabet, scenario.logo), 3, 7.5))
    names = [f"{optimum.best.consensus} {figures.verdict_name(verdict)}" for optimum, verdict in optima]
    chosen = st.selectbox(
        tr("Step through an optimum"),
        range(len(optima)),
        None,
        format_func=lambda rank: f"{rank + 1}. {names[rank]}",
        placeholder=tr("Step through one of the {optima} optima", optima=len(optima)),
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
    if mutations is None:
        return tr("Find the motif")
    return tr("Find the motif, given d = {mutations}", mutations=mutations)


def _open_winner(shown: Shown, winner: MotifScenario) -> None:
    """A search's run, at its end, drawn as the user had it."""
    shown.restart(sc.changed(winner, logo=shown.scenario.logo, reveal=shown.scenario.reveal), LAST)


def _find(shown: Shown) -> None:
    mutations = shown.state.option(*_given_d(shown.scenario))
    asked = actions.question(shown.scenario, mutations)
    _open_winner(shown, jobs.run(tr("Searching…"), actions.find, asked, mutations))


def _motifs(shown: Shown) -> None:
    scenario, hint = shown.scenario, tr("If you give it, W stays as it is set, and “Find the motif” uses both.")
    about, controls = st.columns([3, 2], vertical_alignment="bottom")
    about.markdown(
        tr(
            "The search starts EM from many words, erases the sites of the best motif, and looks again. It always "
            "finds something, so a motif beats chance only with an **evidence** over {needed:g}: the log of how "
            "much likelier it makes the sequences.",
            needed=STANDS_OUT,
        )
    )
    with controls, st.container(horizontal=True, vertical_alignment="bottom"):
        option = shown.state.option_widget(*_given_d(scenario))
        mutations = st.number_input(
            tr("Changes in each site, d"),
            0,
            scenario.width - 1,
            None,
            placeholder=tr("Not known"),
            help=hint,
            width=200,
            **option,
        )
        check = st.button(tr("Check against chance"), help=tr("Looks for a motif in shuffles of the letters."))
    asked = actions.question(scenario, mutations)
    motifs = computing.worked_out(shown.state, asked, actions.find_all, asked, mutations, label=tr("Searching…"))
    if check:
        search = partial(jobs.run, tr("Searching shuffles…"), actions.shuffles, motifs[0].scenario, mutations)
        shown.state.kept("shuffles", (asked, mutations), search)
    if shuffles := shown.state.known("shuffles", (asked, mutations)):
        component.draw("chance", Gallery([figures.chance_panel([one.evidence for one in motifs], shuffles)], 1, 9))
    for rank, one in enumerate(motifs, 1):
        verdict, pictures = st.columns([2, 7], vertical_alignment="center")
        with verdict:
            evidence = f"{one.evidence:,.1f}".replace("-", "−")
            headline = tr(VERDICTS[one.verdict], rank=rank, word=one.consensus)
            st.markdown("  \n".join([headline, tr("Its evidence is {evidence}.", evidence=evidence)]))
            if st.button(tr("Step through motif {rank}", rank=rank)):
                _open_winner(shown, one.scenario)
        with pictures:
            component.draw(f"motif {rank}", Gallery(one.panels(scenario.logo), 2, 9.75))


def _projection(shown: Shown) -> None:
    scenario = shown.scenario
    windows, width = shown.run.model.windows, scenario.width
    st.markdown(
        tr(
            "Buhler and Tompa's method picks k columns at random and puts windows with the same letters there in one "
            "bucket. In a lucky trial several sites have no change in those columns, "
            "and their bucket is a good start for EM."
        )
    )

    def number(name: str, label: str, high: int, usual: int, low: int = 1) -> int:
        """It returns to its usual value when that, or its range, changes."""
        option = shown.state.option_widget(name, range(low, high + 1), min(usual, high), f"{high} {usual}")
        return st.number_input(label, low, high, width=125, **option)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        d = number(
            "changes", tr("Changed letters d"), width - 1, getattr(scenario.data, "mutations", width // 4), low=0
        )
        k = number("columns", tr("Columns k"), width - d, 7 if len(windows) > 4**6 else 5)
        s = number("bucket", tr("Bucket size s"), len(windows.first), motif.bucket_size_needed(windows, d, k))
        m = number(
            "trials", tr("Trials m"), limits.PROJECTION_TRIALS, motif.trials_needed(len(windows.first), width, d, k, s)
        )
        trial = number("trial", tr("Trial to draw"), min(m, 50), 1)
        go = st.button(tr("Run PROJECTION"))
    if go:
        shown.restart(jobs.run(tr("Projecting…"), actions.project, scenario, d, k, s, m), LAST)
    panels = shown.worked_out(actions.trial_picture, scenario, k, s, trial - 1)
    component.draw("buckets", Gallery(panels, 2, 23))


def _searching(shown: Shown) -> None:
    parts = {
        "our-search-and-chance": View(phrase("Motifs found"), _motifs),
        "projection": View("PROJECTION", _projection),
    }
    workbench.tabs(shown, "search", parts)


def _downloads(shown: Shown) -> None:
    trace, alphabet, scale = shown.run.trace, shown.run.model.windows.alphabet, shown.scenario.logo
    workbench.download(tr("Motif (MEME)"), "motif.meme", jobs.for_download(motif.to_meme, trace))
    if alphabet != PROTEIN:
        workbench.download(tr("Motif (JASPAR)"), "motif.jaspar", jobs.for_download(motif.to_jaspar, trace))
    workbench.download(tr("Sites (TSV)"), "sites.tsv", jobs.for_download(motif.sites_tsv, trace))
    workbench.download(tr("Logo (SVG)"), "logo.svg", lambda: logo_svg(trace.params[-1].pwm, alphabet, scale))


def show() -> None:
    views: dict[str, View[MotifScenario, MotifRun]] = {
        "steps": View(phrase("Step through"), _steps),
        "optima": View(phrase("Local optima"), _local_optima),
        "search": View(phrase("Search"), _searching),
        "maths": workbench.maths(maths.worked_derivation, maths.in_numpy),
    }
    workbench.show(MOTIF, inputs, views, _downloads, Action(_find_label, _find))
