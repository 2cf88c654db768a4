"""Sliding windows over words, cut at sentence edges where there are any.

Because the cuts depend on the text near them, two copies of a story with different front
matter soon fall into the same windows.
"""

from libc.stdint cimport int64_t, uint32_t

import numpy as np


cdef Py_ssize_t first_sentence(
    const uint32_t[:] opens, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Py_ssize_t default
) noexcept nogil:
    while start != stop:
        if opens[start]:
            return start
        start += step
    return default


def slide(const uint32_t[:] opens_sentence, Py_ssize_t size, Py_ssize_t overlap):
    if not 0 <= 2 * overlap < size:
        raise ValueError("the overlap must be less than half of the window")
    cdef Py_ssize_t words = opens_sentence.shape[0], start = 0, end, count = 0
    bounds = np.empty((words // (size // 2 + 1 - overlap) + 1, 2), dtype=np.int64)
    cdef int64_t[:, ::1] out = bounds
    with nogil:
        while start + size < words:
            end = first_sentence(opens_sentence, start + size, start + size // 2, -1, start + size)
            out[count, 0], out[count, 1] = start, end
            count += 1
            start = first_sentence(opens_sentence, end - overlap, end + 1, 1, end - overlap)
        if words:
            # The last window reaches back, so that an ending has as much context as any passage.
            out[count, 0] = (
                first_sentence(opens_sentence, words - size, start, 1, start) if count else 0
            )
            out[count, 1] = words
            count += 1
    return bounds[:count]
