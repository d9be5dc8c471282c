"""The largest inputs that EMstep takes. docs/formats.md lists them for users."""

from emcore.errors import InputError

UPLOAD_BYTES = 200 * 2**20
DECOMPRESSED_BYTES = 1000 * 2**20
SEQUENCES = 20_000
LETTERS = 5_000_000
WIDTH = 100
WINDOW_LETTERS = 120_000_000  # windows × W, which is what a motif model holds in memory
TRANSCRIPTS = 2_000_000
READS = 20_000_000
ITERATIONS = 100_000
LINK_CHARACTERS = 8_000


def check(value: float, limit: int, what: str) -> None:
    """Refuse a size past its limit. `what` is a plural noun, such as "sequences"."""
    if value > limit:
        raise InputError(f"EMstep takes at most {limit:,} {what}, and this has {value:,.0f}. Use fewer.")
