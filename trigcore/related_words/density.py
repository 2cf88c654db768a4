"""How thickly a part's terms lie around each segment."""

import numpy as np
from numpy.typing import NDArray

from trigcore.related_words.matching import Indices

Floats = NDArray[np.float64]

SEGMENT_WORDS = 40
# Terms are summed within this many segments on each side: for a scene, and for its setting.
NEAR, FAR = 2, 25
FAR_SHARE = 0.6
# The setting can multiply what is near by this at most, so it never makes a scene by itself.
MOST_GAIN = 3
# What a term's first, second and third uses add. A name that recurs all the time adds no more.
REPEATS = np.array([1, 0.5, 0.25])


def density(terms: Indices, segments: Indices, weights: Floats, length: int) -> Floats:
    """The first three have a value for each hit, ordered by term and then by segment."""
    # Segments of different terms are put out of each other's reach.
    places = terms * (length + 2 * FAR + 1) + segments
    earlier = np.concatenate([np.full(len(REPEATS), -2 * FAR - 1), places])
    # Row k: how far back the same term's use k + 1 before this one is.
    gaps = np.array([places - earlier[k : k + len(places)] for k in range(len(REPEATS))[::-1]])
    shares = -np.diff(REPEATS, append=0)[:, None] * weights
    near, far = (_summed(segments, gaps, shares, reach, length) for reach in (NEAR, FAR))
    return np.minimum(near + FAR_SHARE * far, MOST_GAIN * near)


def _summed(segments: Indices, gaps: Indices, shares: Floats, reach: int, length: int) -> Floats:
    """Row k's share goes to each window in which the hit is among its term's first k + 1."""
    width = 2 * reach + 1
    stops = np.broadcast_to(segments + width, gaps.shape)
    starts = stops - np.minimum(gaps, width)
    rises, falls = (np.bincount(e.ravel(), shares.ravel(), length + width) for e in (starts, stops))
    # Rounded, since a running sum does not come back to exactly 0.
    return np.abs(np.cumsum(rises - falls)[reach : reach + length].round(9))
