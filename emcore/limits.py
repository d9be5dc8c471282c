"""The largest inputs that EMstep takes. docs/formats.md lists them for users."""

from emcore.errors import InputError
from emcore.language import tr

UPLOAD_BYTES = 200 * 2**20
DECOMPRESSED_BYTES = 1000 * 2**20  # a file that is read whole
UNPACKED_UPLOAD_BYTES = 5000 * 2**20  # an upload that is read a piece at a time: BUS, GTF or reads
TEXT_BYTES = 50 * 2**20  # motif sequences or a table, once decompressed
WORKBOOK_BYTES = 20 * 2**20  # the XML inside an .xlsx file, which is slow to parse
TABLE_CELLS = 5_000_000
TABLE_COLUMNS = 16_384
SEQUENCES = 20_000
LETTERS = 5_000_000
WIDTH = 100
PWM_BYTES = 20 * 2**20  # a file of motifs, of which the first is read
PWM_CHARACTERS = 100_000  # of that first motif, or of a background
MARKOV_ORDER = 3  # of a motif model's background
WINDOW_LETTERS = 120_000_000  # windows × W, which is what a motif model holds in memory
TRANSCRIPTS = 2_000_000
CLASSES = 20_000_000
TRANSCRIPT_BASES = 20_000_000  # to pseudoalign to; the index takes about 85 bytes a base
READS = 20_000_000
ITERATIONS = 100_000
MOTIFS = 10  # in one search for several
MOTIF_STARTS = 1_000  # in a survey of local optima
PROJECTION_TRIALS = 20_000
SHUFFLES = 100  # in a check against chance
ROUTE_SHIFTS = 8  # sideways moves in the winning run of a motif search
EXPERIMENT_SAMPLES = 100  # of each (l,d) in Huang's experiment
EXPERIMENT_CASES = 12  # values of (l,d) on the paper page
LINK_CHARACTERS = 8_000
LINKED_BYTES = 1_000_000  # of the scenario inside a link, once decompressed
TYPED_NAMES = 100  # transcripts or exons in a table that is edited by hand
TYPED_ROWS = 2_000  # of reads in such a table
SIMULATED_READS = 1_000_000
RNASEQ_LAB_ITERATIONS = 5_000
MOTIF_LAB_ITERATIONS = 1_000
COIN_ITERATIONS = 1_000
COIN_ROUNDS = 12
HOMEWORK_VARIANTS = 500
ANSWER_ROWS = 10_000  # in a table of a class's homework
CHECKED_FILES = 1_000  # in one check of a class's code
FLIPS = 100  # in a round of the coin model, which keeps its probability well within float64
BOOTSTRAP_CELLS = 3_000_000  # replicates × the weights and transcripts of one
PROFILE_WORK = 60_000_000  # for profile-likelihood intervals, in estimated microseconds: about a minute


def check(value: float, limit: int, what: str) -> None:
    """Refuse a size past its limit. `what` is a plural noun as it follows a number: tr_in("counted", "sequences")."""
    if value > limit:
        said = tr("EMstep takes at most {limit:,} {what}, and this has {value:,.0f}. Use fewer.")
        raise InputError(said.format(limit=limit, what=what, value=value))


def check_so_far(value: int, limit: int, what: str) -> None:
    """Like `check`, for a count that stops at the limit, so that the whole is not known."""
    if value > limit:
        said = tr("EMstep takes at most {limit:,} {what}, and this has more. Use a part of it.")
        raise InputError(said.format(limit=limit, what=what))


def check_bytes(size: int, limit: int) -> None:
    """Refuse a file past its limit. `size` need not be the whole size: reading stops at the limit."""
    if size > limit:
        said = tr("EMstep takes at most {limit:,.0f} MB, and this file has more. Use a part of it.")
        raise InputError(said.format(limit=limit / 2**20))
