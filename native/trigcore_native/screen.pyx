"""A linear model over a window's words and bigrams, in integers so that it is exact everywhere."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t

import numpy as np

from .hashing cimport bigram_key, home_slot, slots_for


cdef class WeightTable:
    cdef const uint64_t[::1] keys
    cdef const int8_t[:, ::1] weights
    cdef uint32_t[::1] slots  # a key's row plus one, so that zero means empty
    cdef size_t mask

    def __cinit__(self, const uint64_t[::1] keys not None, const int8_t[:, ::1] weights not None):
        cdef Py_ssize_t row
        if keys.shape[0] != weights.shape[0] or not weights.shape[1]:
            raise ValueError("there must be one row of weights for each key")
        self.keys, self.weights = keys, weights
        self.mask = slots_for(keys.shape[0]) - 1
        self.slots = np.zeros(self.mask + 1, dtype=np.uint32)
        with nogil:
            for row in range(keys.shape[0]):
                self.slots[self.slot_of(keys[row])] = <uint32_t>row + 1

    cdef inline size_t slot_of(self, uint64_t key) noexcept nogil:
        cdef size_t slot = home_slot(key, self.mask)
        while self.slots[slot] and self.keys[self.slots[slot] - 1] != key:
            slot = (slot + 1) & self.mask
        return slot

    cdef inline void add(self, uint64_t key, int32_t* sums) noexcept nogil:
        cdef uint32_t entry = self.slots[self.slot_of(key)]
        cdef Py_ssize_t column, columns = self.weights.shape[1]
        cdef const int8_t* weights
        if entry:
            weights = &self.weights[entry - 1, 0]
            for column in range(columns):
                sums[column] += weights[column]

    def sum_windows(self, const uint64_t[:] words not None, const int64_t[:, :] windows not None):
        cdef Py_ssize_t window, index
        bounds = np.asarray(windows)
        if bounds.shape[1] != 2 or ((bounds < 0) | (bounds > words.shape[0])).any():
            raise IndexError("a window lies outside the words")
        sums = np.zeros((windows.shape[0], self.weights.shape[1]), dtype=np.int32)
        cdef int32_t[:, ::1] out = sums
        with nogil:
            for window in range(windows.shape[0]):
                for index in range(windows[window, 0], windows[window, 1]):
                    self.add(words[index], &out[window, 0])
                    if index > windows[window, 0]:
                        self.add(bigram_key(words[index - 1], words[index]), &out[window, 0])
        return sums
