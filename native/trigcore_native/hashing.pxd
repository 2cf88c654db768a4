from libc.stdint cimport uint64_t


cdef inline uint64_t bigram_key(uint64_t first, uint64_t second) noexcept nogil:
    return (first * 0x9E3779B97F4A7C15ULL) ^ (second >> 1)


cdef inline size_t home_slot(uint64_t key, size_t mask) noexcept nogil:
    """Where the search for a key starts in an open-addressed table."""
    return <size_t>((key * 0xD6E8FEB86659FD93ULL) >> 32) & mask


cdef inline size_t slots_for(size_t keys) noexcept nogil:
    """A power of two that leaves the table at most half full."""
    cdef size_t slots = 2
    while slots < 2 * keys:
        slots *= 2
    return slots
