"""Windows.score and Windows.count in single precision, several letters at a time. Searches spend their time here."""

from functools import cache

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, Ints


@cache
def _spellings(size: int, length: int) -> Floats:
    """(A^length, length · A) 1 where a piece has letter c in column k."""
    letters = np.indices((size,) * length).reshape(length, -1).T
    return np.eye(size, dtype=np.float32)[letters].reshape(len(letters), -1)


class Pieces:
    """Windows (M, W), each cut into P short pieces. So few pieces are possible that all are scored in advance."""

    def __init__(self, codes: Ints, size: int) -> None:
        self.width, self.size, self.length = codes.shape[1], size, 4 if size == 4 else 1
        self.spellings = _spellings(size, self.length)
        parts, possible = -(-self.width // self.length), len(self.spellings)
        # (P, M) each piece's place in a table of P · A^length. The last is filled up with letters that score 0.
        self.places = np.repeat(possible * np.arange(parts)[:, None], len(codes), axis=1)
        for k, letters in enumerate(codes.T):
            self.places[k // self.length] += letters * np.uint8(size ** (-(k + 1) % self.length))
        rows, first = (
            self.places.T.astype(np.int32, order="C").ravel(),
            np.arange(len(codes) + 1, dtype=np.int32) * parts,
        )
        self.one_hot = sparse.csc_array((np.ones(len(rows), np.float32), rows, first), (parts * possible, len(codes)))

    def score(self, table: Floats) -> Floats:
        """(…, W, A) → (…, M)."""
        batch = table.shape[:-2]
        filled = np.zeros((*batch, len(self.places) * self.length, self.size), np.float32)
        filled[..., : self.width, :] = table
        scores = (filled.reshape(-1, self.length * self.size) @ self.spellings.T).reshape(*batch, -1)
        total = scores.take(self.places[0], axis=-1, mode="wrap")  # "wrap" is the fastest mode
        for places in self.places[1:]:
            total += scores.take(places, axis=-1, mode="wrap")
        return total

    def count(self, z: Floats) -> Floats:
        """(…, M) → (…, W, A)."""
        counts = (self.one_hot @ z.T).T.reshape(-1, len(self.spellings)) @ self.spellings
        return counts.reshape(*z.shape[:-1], -1, self.size)[..., : self.width, :]
