"""Character n-grams, hashed to the buckets that fastText gives them."""

from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t

import numpy as np

cdef uint32_t FNV_OFFSET = 0x811C9DC5U
cdef uint32_t FNV_PRIME = 0x01000193U


cdef inline bint continues(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


def buckets(str word not None, int shortest, int longest, uint32_t count):
    if not 2 <= shortest <= longest or not count:
        raise ValueError("n-grams need two characters or more, and a bucket")
    cdef const uint8_t[::1] text = f"<{word}>".encode()
    cdef Py_ssize_t size = text.shape[0], start, index, found = 0
    cdef uint32_t code
    cdef int letters
    hashed = np.empty(size * (longest - shortest + 1), dtype=np.int64)
    cdef int64_t[::1] out = hashed
    with nogil:
        for start in range(size):
            if continues(text[start]):
                continue
            code, letters = FNV_OFFSET, 0
            for index in range(start, size):
                # fastText widens each byte as a signed one, and its models depend on that.
                code = (code ^ <uint32_t><int8_t>text[index]) * FNV_PRIME
                if index + 1 < size and continues(text[index + 1]):
                    continue
                letters += 1
                if letters >= shortest:
                    out[found] = code % count
                    found += 1
                if letters == longest:
                    break
    return hashed[:found]
