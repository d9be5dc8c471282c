"""The numbers that the mechanisms draw are the trace's, and they add up exactly, for every model and setting."""

import re
from functools import cache

import numpy as np
import pytest

from emcore import runs
from emcore import scenario as sc
from emcore.labs.coins.scenario import CoinScenario
from emcore.labs.motif.scenario import Letters, MotifScenario, RouteStart, WordStart
from emcore.labs.motif.stage.assembly import fetched
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario, UploadedGroup
from emcore.labs.rnaseq.stage.exons import placing
from emcore.labs.rnaseq.stage.frames import drawn_part
from emcore.labs.rnaseq.stage.mechanism import dragged_start
from emcore.motif import Site
from emcore.presets import presets


def large_group(transcripts=40, classes=600, **fields):
    random = np.random.RandomState(0)
    members = [np.sort(random.choice(transcripts, random.randint(1, 7), replace=False)) for _ in range(classes)]
    lengths = random.randint(300, 4000, transcripts).tolist()
    return UploadedGroup(
        names=[f"ENST{k:011}.1" for k in range(transcripts)],
        lengths=lengths,
        effective_lengths=[length - 150 for length in lengths],
        sizes=list(map(len, members)),
        members=np.concatenate(members).tolist(),
        counts=random.geometric(0.01, classes).tolist(),
        **fields,
    )


def typed(fits, counts, **settings):
    names, reads = "ABC"[: len(fits[0])], [f"r{f}" for f in range(len(fits))]
    lengths = [100, 200, 400][: len(names)]
    data = Matrix(names=list(names), lengths=lengths, read_length=50, reads=reads, fits=fits, counts=counts)
    return RnaSeqScenario(data=data, **settings)


READS = {title: sc.changed(preset.scenario, max_iter=12) for title, preset in presets("rnaseq").items()}
GENE, LARGE = READS["A gene with three isoforms"], large_group(focus=17)
WEIGHTS = np.random.RandomState(1).uniform(0.1, 1, len(LARGE.members)).tolist()
READS |= {
    "the truth, in rho": sc.changed(GENE, reveal=True, form="rho", start="rho"),
    "one transcript": typed(["1"], [4]),
    "a count of 0": typed(["110", "001"], [3, 0]),
    "a start of 0": typed(["110", "011", "101"], [3, 1, 9], start=(0, 1, 1), max_iter=5),
    "a large group": RnaSeqScenario(data=LARGE, max_iter=6),
    "a tool's weights": RnaSeqScenario(data=sc.changed(LARGE, weights=WEIGHTS), max_iter=6),
    "many classes of few transcripts": RnaSeqScenario(data=large_group(6, 50), max_iter=6),
    "a jump": RnaSeqScenario(data=LARGE, max_iter=3, jump=True),
}

MOTIFS = {title: sc.changed(preset.scenario, max_iter=4) for title, preset in presets("motif").items()}
SMALL = presets("motif")["A small planted motif"].scenario


def planted(recipe=(), **settings):
    return sc.changed(SMALL, data=sc.changed(SMALL.data, **dict(recipe)), **({"max_iter": 4} | settings))


EXACT = {"t": 12, "n": 60, "length": 14, "mutations": 0, "consensus": "CTGTATAGCCAGTC"}
UNKNOWN = Letters(
    names=("gap", "none", "short", "ends", "plain"),
    letters=("ACGTTGCANNTTGCAAGT", "NNNNNN", "AC", "NNGTTGCATCN", "CCATTGCAGG"),
)
MOTIFS |= {
    "zoops": planted({"share": 0.5}, model="zoops"),
    "zoops, hard": planted({"share": 0.5}, model="zoops", hard=True),
    "zoops, selected sites": planted({"share": 0.5}, model="zoops", select_sites=True),
    "tcm": planted({"copies": 2}, model="tcm"),
    "tcm, no cap": planted({"copies": 2}, model="tcm", cap=False),
    "tcm, hard, both strands": planted(model="tcm", hard=True, both_strands=True),
    "both strands": planted({"both_strands": True}, both_strands=True, reveal=True),
    "RNA, both strands": planted({"alphabet": "ACGU", "both_strands": True}, both_strands=True),
    "protein": planted({"alphabet": "ACDEFGHIKLMNPQRSTVWY"}),
    "hard": planted(hard=True),
    "no pseudocount": planted(pseudocount=0),
    "a uniform background": planted(fit_background=False),
    "a route": planted(start=RouteStart(start="AAGTAGCA", shifts=(-1,), polish="GAAGTAGC")),
    "N letters": MotifScenario(data=UNKNOWN, width=4, max_iter=4),
    "N letters, both strands": MotifScenario(data=UNKNOWN, width=4, max_iter=4, model="zoops", both_strands=True),
    "a sequence too long for one strip": planted({"t": 2, "n": 20_000}, model="zoops"),
}


@cache
def staged(scenario):
    """A scenario's run, its player, and the numbers that its mechanism draws."""
    run = runs.run_of(scenario)
    player = runs.stage(run)
    assert player.panels[0].id == "mechanism"
    return run, player, player.panels[0].drawing


def steps_with_hidden(run, player):
    """Each of the player's steps that has hidden variables, with the trace's."""
    pairs = [(shown, run.trace.hidden(step)) for shown, step in zip(player.steps, run.trace.steps, strict=True)]
    return [(shown, hidden) for shown, hidden in pairs if hidden is not None]


def close(actual, expected, rel=1e-5, to=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=rel, atol=to)


@pytest.mark.parametrize("name", READS)
def test_a_trough_is_as_wide_as_its_effective_length_with_alpha_as_area_and_rho_as_level(name):
    run, _, drawing = staged(READS[name])
    drawn, problem = drawn_part(run)[0], run.problem
    places = [trough.places for trough in drawing.troughs if trough.places]
    close(places, problem.effective_lengths[drawn])
    for frame, params in enumerate(run.trace.params):
        close(drawing.alpha[frame], params.alpha[drawn])
        close(drawing.rho[frame], params.rho[drawn])
        close(drawing.reads[frame], params.alpha[drawn] * problem.n_reads)
        close(drawing.levels[frame] * places, params.alpha[drawn] * problem.n_reads)


@pytest.mark.parametrize("name", READS)
def test_pieces_add_up_to_their_blocks_and_fill_their_troughs(name):
    run, player, drawing = staged(READS[name])
    (drawn, classes), problem = drawn_part(run), run.problem
    blocks, troughs = len(classes), len(drawn)
    close([block.most for block in drawing.blocks if not block.rest], problem.counts[classes])
    for step, hidden in steps_with_hidden(run, player):
        lam, pieces = hidden.matrix().toarray(), drawing.pieces[step.hidden]
        reads = lam * problem.counts[:, None]
        close(drawing.shares[step.hidden][:blocks, :troughs], lam[np.ix_(classes, drawn)])
        close(pieces[:blocks, :troughs], reads[np.ix_(classes, drawn)])
        # The script draws only the pieces in the troughs that a block fits.
        seen = pieces * [np.isin(range(len(drawing.troughs)), block.fits) for block in drawing.blocks]
        close(seen[:blocks].sum(axis=1), problem.counts[classes])
        close(seen[:, :troughs].sum(axis=0), reads[:, drawn].sum(axis=0), to=1e-3 if step.kind == "move" else 1e-9)
        if step.kind == "M":
            close(seen[:, :troughs].sum(axis=0), drawing.reads[step.params])
        assert all(row.sum() <= block.most * (1 + 1e-5) for row, block in zip(seen, drawing.blocks, strict=True))


def test_only_data_that_is_drawn_in_part_has_a_rest_and_only_whole_data_is_dragged():
    def parts(name):
        drawing = staged(READS[name])[2]
        return drawing.blocks[-1].rest, drawing.troughs[-1].places is None, drawing.draggable

    assert parts("Pachter's five reads") == parts("A real gene: UGT3A2") == (False, False, True)
    assert parts("many classes of few transcripts") == (True, False, True)
    assert parts("a large group") == (True, True, False)
    troughs = staged(READS["a large group"])[2].troughs
    assert troughs[-1].name[0] == f"{40 - len(troughs[:-1])} others"
    assert any(LARGE.names[17] in trough.name[0] for trough in troughs)


def test_the_truth_travels_only_when_it_is_shown():
    assert staged(sc.changed(GENE, reveal=False))[2].truth is None
    run, _, drawing = staged(READS["the truth, in rho"])
    copies, truth = np.array(GENE.data.copies), drawing.truth
    close(truth.levels / truth.levels.sum(), copies / copies.sum())
    close(truth.levels @ run.problem.effective_lengths, run.problem.n_reads)
    close(truth.reads[:-1].sum(axis=1), run.problem.counts)


def test_reads_lie_where_they_were_simulated_on_exons_of_every_transcript_that_they_fit():
    run, _, drawing = staged(GENE)
    simulation, place = run.simulation, placing(run.exons)
    assert [trough.exons for trough in drawing.troughs] == [list(map(place, exons)) for exons in run.exons]
    for f, block in enumerate(drawing.blocks):
        real = [list(map(place, simulation.read_blocks(read))) for read in np.flatnonzero(simulation.read_class == f)]
        assert block.lying and all(read in real for read in block.lying)
        for k in block.fits:
            for left, right in (part for read in block.lying for part in read):
                assert any(begin <= left < right <= end for begin, end in drawing.troughs[k].exons)


def test_reads_with_no_known_place_are_not_drawn_on_exons():
    drawing = staged(READS["A real gene: UGT3A2"])[2]
    assert all(trough.exons for trough in drawing.troughs)
    assert not any(block.lying for block in drawing.blocks)


def test_a_dragged_level_is_the_new_start_and_the_others_keep_their_proportions():
    run = staged(GENE)[0]
    problem, before = run.problem, run.trace.params[2].alpha
    level = 0.2 * problem.n_reads / problem.effective_lengths[1]
    start = dragged_start(before, problem, 1, level)
    close([start[1], sum(start), start[0] / start[2]], [0.2, 1, before[0] / before[2]], rel=1e-3)
    close(staged(sc.changed(GENE, start=start))[2].levels[0][1], level, rel=1e-3)


@pytest.mark.parametrize("level", [-1, 0, 1e9])
@pytest.mark.parametrize("name", ["Pachter's five reads", "a count of 0", "a start of 0", "one transcript"])
def test_a_level_dragged_to_either_end_leaves_a_start_that_runs(name, level):
    run = staged(READS[name])[0]
    for k in range(len(run.problem.names)):
        start = dragged_start(run.trace.params[-1].alpha, run.problem, k, level)
        assert start[k] > 0 and sum(start) == pytest.approx(1, abs=1e-3)
        assert runs.run_of(sc.changed(READS[name], start=start)).trace.iterations


@pytest.mark.parametrize("name", READS)
def test_the_end_of_a_run_quotes_its_own_shares(name):
    run, player, _ = staged(sc.changed(READS[name], max_iter=1000, tol=1e-4, jump=False))
    said, last, problem = player.steps[-1].sentence, run.trace.params[-1], run.problem
    assert run.trace.converged
    if run.focus >= 0:
        assert said.startswith(f"EM gives {problem.names[run.focus]} {last.alpha[run.focus] * problem.n_reads:,.2f} ")
    elif most := re.match(r"EM gives the most molecules, (\d+)%, to (.+?)\. ", said):
        assert (int(most[1]), most[2]) == (round(100 * last.rho.max()), problem.names[last.rho.argmax()])
    else:
        for transcript, rho in zip(problem.names, last.rho, strict=True):
            assert abs(int(re.search(rf"\b{transcript} (?:over |under )?(\d+)%", said)[1]) - 100 * rho) <= 1


def window_at(windows, row, start):
    """The index of a window, or None if an unknown letter is in it."""
    sequence, reverse = divmod(row, 1 + windows.both_strands)
    found = np.flatnonzero((windows.sequence == sequence) & (windows.reverse == reverse) & (windows.start == start))
    return int(found[0]) if found.size else None


def window_of(windows, cell):
    return window_at(windows, *map(int, cell.split(":")[1:]))


def check_strip(run, player, drawing, strip):
    windows, trace = run.model.windows, run.trace
    found = [window_at(windows, strip.row, strip.first + strip.direction * i) for i in range(strip.z.shape[1])]
    known, indices = np.array([one is not None for one in found]), [one for one in found if one is not None]
    words = [strip.letters[i : i + windows.width] for i in range(len(strip.letters) - windows.width + 1)]
    assert [word for word in words if set(word) <= set(windows.alphabet)] == list(map(windows.word, indices))
    assert known[strip.best] and np.isnan(strip.z[:, ~known]).all() and np.isnan(strip.ratio[:, ~known]).all()

    for step, z in steps_with_hidden(run, player):
        close(strip.z[step.hidden][known], z[indices], to=6e-5)
        if step.kind == "E":
            ratio = np.exp(run.model.log_ratios(trace.params[step.params]))[indices]
            close(strip.ratio[step.hidden][known], ratio, rel=6e-3)
            letters, columns = windows.codes[indices], np.arange(windows.width)
            if drawing.ratios is None:  # each letter of the strip has a background probability of its own
                factors = drawing.tables[step.params][letters, columns + 1] / strip.q[np.argwhere(known) + columns]
            else:
                factors = drawing.ratios[step.params][letters, columns]
            close(factors.prod(axis=1), ratio, rel=5e-3 * windows.width)
        if run.model.kind == "tcm":
            assert strip.wholes is None
        else:
            here, whole = z[indices].sum(), z[windows.sequence == windows.sequence[indices[0]]].sum()
            shares = [1, 0, 0] if strip.wholes is None else strip.wholes[step.hidden]
            close(shares, [here, whole - here, 1 - whole], to=2e-4)


@pytest.mark.parametrize("name", MOTIFS)
def test_the_pwm_slides_along_the_real_letters_and_gives_the_traces_z(name):
    run, player, drawing = staged(MOTIFS[name])
    close(drawing.tables, [params.table().T for params in run.trace.params], rel=6e-4)
    for strip in drawing.strips[:4]:
        check_strip(run, player, drawing, strip)
    first = drawing.strips[0]
    assert player.cell == f"z:{first.row}:{first.first + first.direction * first.best}"


def test_zoops_keeps_a_share_for_no_site_and_oops_keeps_none():
    zoops = planted(EXACT | {"share": 0.5}, width=14, model="zoops", start=WordStart(word=EXACT["consensus"]))
    run, _, drawing = staged(zoops)
    with_site = {site.sequence for site in run.known.sites}
    doubted = {strip.row for strip in drawing.strips if strip.wholes is not None and strip.wholes[-1, 2] > 0.5}
    assert doubted and doubted.isdisjoint(with_site)
    assert all(strip.wholes is None for strip in staged(MOTIFS["A small planted motif"])[2].strips)


@pytest.mark.parametrize("name", MOTIFS)
def test_the_windows_and_their_band_stack_into_the_counts_and_the_counts_into_the_pwm(name):
    run, player, drawing = staged(MOTIFS[name])
    windows, beta = run.model.windows, run.model.pseudocount
    letters = np.eye(len(windows.alphabet))
    counted = [(step, z) for step, z in steps_with_hidden(run, player) if step.kind == "M"]
    assert counted and drawing.stacks[0] is None and drawing.beta == beta
    for step, z in counted:
        stack, counts = drawing.stacks[step.params], np.tensordot(z, letters[windows.codes], 1)
        stacked = [drawing.windows[n] for n in stack.windows]
        indices = [window_of(windows, window.cell) for window in stacked]
        assert [window.word for window in stacked] == list(map(windows.word, indices))
        close(stack.z, z[indices], to=6e-6)
        assert np.delete(z, indices).max(initial=0) <= z[indices].min(initial=1)
        assert stack.others == np.count_nonzero(z) - len(indices)
        close([stack.z.sum() + stack.rest, stack.total], z.sum(), to=2e-4)
        close(stack.rest_counts.sum(axis=1), stack.rest, to=2e-4)
        close(np.tensordot(stack.z, letters[windows.codes[indices]], 1) + stack.rest_counts, counts, to=2e-4)
        close(drawing.counts[step.params][:, 1:].T, counts, to=6e-5)
        close((counts + beta) / (stack.total + len(letters) * beta), run.trace.params[step.params].pwm)


@pytest.mark.parametrize("name", ["The (15,4) challenge", "N letters, both strands", "tcm", "a route"])
def test_every_sequence_that_can_be_chosen_is_fetched_at_its_likeliest_window(name):
    run, player, drawing = staged(MOTIFS[name])
    windows, z = run.model.windows, run.trace.hidden(run.trace.steps[1])
    for row in drawing.rows[-3:]:
        answer = fetched(run, f"peak:{row.row}:all", 1)
        sequence, reverse = divmod(row.row, 1 + windows.both_strands)
        mine = (windows.sequence == sequence) & (windows.reverse == reverse)
        assert z[window_of(windows, answer.cell)] == z[mine].max()
        assert answer.strip.row == row.row and list(answer.sheet.cells) == [answer.cell]
        check_strip(run, player, drawing, answer.strip)


@pytest.mark.parametrize("cell", ["", "z", "z:0", "z:0:7", "z:1:0", "z:99:0", "z:-1:0", "z:0:x", "peak:2:all"])
def test_a_cell_that_is_no_window_is_not_fetched(cell):
    assert fetched(staged(MOTIFS["N letters"])[0], cell, 1) is None


def test_planted_sites_are_underlined_on_both_strands_and_only_when_revealed():
    run, _, drawing = staged(MOTIFS["both strands"])
    windows = run.model.windows
    for strip in drawing.strips:
        [site], [(begin, end)] = [one for one in run.known.sites if one.sequence == strip.row // 2], strip.known
        assert strip.letters[begin:end] == windows.word(windows.index(Site(*site[:2], "+-"[strip.row % 2])))
    assert not any(strip.known for strip in staged(sc.changed(MOTIFS["both strands"], reveal=False))[2].strips)


@pytest.mark.parametrize(("name", "pairs"), [("both strands", "AT CG GC TA"), ("RNA, both strands", "AU CG GC UA")])
def test_the_reverse_complement(name, pairs):
    run, _, drawing = staged(MOTIFS[name])
    assert drawing.reverse_complement == "".join(dict(pairs.split())[letter] for letter in run.consensus[::-1])
    assert staged(MOTIFS["protein"])[2].reverse_complement == ""


@pytest.mark.parametrize(
    ("recipe", "settings", "result"),
    [
        ({}, {}, "in 12 of 12 sequences."),
        ({"both_strands": True}, {"both_strands": True}, "in 12 of 12 sequences."),
        ({"share": 0.75}, {"model": "zoops"}, "in 9 of 12 sequences."),
        ({}, {"hard": True}, "in 12 of 12 sequences."),
        ({"copies": 2}, {"model": "tcm"}, "at 24 sites, in 12 of 12 sequences."),
    ],
)
def test_a_run_ends_on_the_sites_that_were_planted(recipe, settings, result):
    start = WordStart(word=EXACT["consensus"])
    run, player, _ = staged(planted(EXACT | recipe, width=14, max_iter=200, pseudocount=0.1, start=start, **settings))
    assert player.steps[-1].sentence.startswith(f"Found CTGTATAGCCAGTC {result}")
    listed = [(position - 1, strand, word) for position, strand, word, _ in player.panels[0].result.values]
    assert listed == [(site.start, site.strand.replace("-", "−"), "CTGTATAGCCAGTC") for site in sorted(run.known.sites)]


def test_nothing_is_called_found_in_random_letters_or_in_a_run_that_was_cut_short():
    assert "may be chance" in staged(planted({"share": 0}, max_iter=1000))[1].steps[-1].sentence
    player = staged(planted(max_iter=2))[1]
    assert "Found" not in player.steps[-1].sentence and player.panels[0].result is None


@pytest.mark.parametrize(("heads", "flips"), [((5, 9, 8, 4, 7), 10), ((0, 3, 3), 3), ((1,), 1)])
def test_rounds_split_between_the_coins_and_pile_up_to_theta(heads, flips):
    run, player, drawing = staged(CoinScenario(heads=heads, flips=flips, start=(0.6, 0.5)))
    sides = np.array([[count, flips - count] for count in heads])
    close(drawing.theta, run.trace.params, rel=6e-4)
    for step, lam in steps_with_hidden(run, player):
        pieces, piles = drawing.pieces[step.hidden], drawing.piles[step.hidden]
        close(drawing.shares[step.hidden], lam, rel=6e-4)
        close(pieces, lam[..., None] * sides[:, None], rel=6e-4)
        close(pieces.sum(axis=1), sides, rel=6e-4)
        close(piles, lam.T @ sides, rel=6e-4)
        if step.kind == "M":
            close(piles[:, 0] / piles.sum(axis=1), run.trace.params[step.params], rel=1e-3)
