"""Keys and counts of adjacent word pairs."""

from libc.stdint cimport int64_t, uint32_t, uint64_t

import numpy as np

from .hashing cimport bigram_key, home_slot, slots_for


def pair_keys(const uint64_t[:] keys):
    pairs = np.empty(max(keys.shape[0] - 1, 0), dtype=np.uint64)
    cdef uint64_t[::1] out = pairs
    cdef Py_ssize_t index
    with nogil:
        for index in range(out.shape[0]):
            out[index] = bigram_key(keys[index], keys[index + 1])
    return pairs


def count(const uint64_t[:] keys):
    cdef Py_ssize_t pairs = max(keys.shape[0] - 1, 0), distinct = 0, index, first
    cdef size_t mask = slots_for(pairs) - 1, slot
    # A slot holds a bigram's row plus one, so that zero means empty.
    cdef uint32_t[::1] slots = np.zeros(mask + 1, dtype=np.uint32)
    positions, counts = np.empty(pairs, dtype=np.int64), np.zeros(pairs, dtype=np.int64)
    cdef int64_t[::1] position_of = positions, count_of = counts
    with nogil:
        for index in range(pairs):
            slot = home_slot(bigram_key(keys[index], keys[index + 1]), mask)
            while slots[slot]:
                first = position_of[slots[slot] - 1]
                if keys[first] == keys[index] and keys[first + 1] == keys[index + 1]:
                    break
                slot = (slot + 1) & mask
            else:
                position_of[distinct] = index
                distinct += 1
                slots[slot] = <uint32_t>distinct
            count_of[slots[slot] - 1] += 1
    return positions[:distinct], counts[:distinct]
