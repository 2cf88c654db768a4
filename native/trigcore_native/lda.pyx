"""Latent Dirichlet allocation: a Gibbs sweep to train it, and inference that draws nothing."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

cdef enum:
    MOST_TOPICS = 256  # a token's topic is one byte
    MOST_ROUNDS = 100

cdef double SETTLED = 1e-6


cdef check(const int32_t[::1] terms, Py_ssize_t vocabulary, Py_ssize_t topics):
    if not 1 <= topics <= MOST_TOPICS:
        raise ValueError(f"there must be from 1 to {MOST_TOPICS} topics")
    if terms.shape[0] and np.max(terms) >= vocabulary:
        raise IndexError("a term lies outside the vocabulary")


def sweep(
    const int32_t[::1] terms not None,
    const int64_t[:, :] works not None,
    uint8_t[::1] topics not None,
    int32_t[:, ::1] counts not None,
    int64_t[::1] totals not None,
    const double[::1] draws not None,
    double alpha,
    double beta,
):
    cdef Py_ssize_t width = counts.shape[1], work, index, topic
    cdef double smoothing = beta * counts.shape[0], mass
    cdef double[MOST_TOPICS] in_work, running
    cdef int32_t* of_term
    check(terms, counts.shape[0], width)
    bounds = np.asarray(works)
    if bounds.shape[1] != 2 or ((bounds < 0) | (bounds > terms.shape[0])).any():
        raise IndexError("a work lies outside the terms")
    if not terms.shape[0] == topics.shape[0] == draws.shape[0] or totals.shape[0] != width:
        raise ValueError("the arrays' lengths do not match")
    if terms.shape[0] and (np.min(terms) < 0 or np.max(topics) >= width):
        raise IndexError("a token has no term or no topic")
    with nogil:
        for work in range(works.shape[0]):
            for topic in range(width):
                in_work[topic] = 0
            for index in range(works[work, 0], works[work, 1]):
                in_work[topics[index]] += 1
            for index in range(works[work, 0], works[work, 1]):
                of_term, topic = &counts[terms[index], 0], topics[index]
                of_term[topic] -= 1
                totals[topic] -= 1
                in_work[topic] -= 1
                mass = 0
                for topic in range(width):
                    mass += (
                        (in_work[topic] + alpha) * (of_term[topic] + beta)
                        / (totals[topic] + smoothing)
                    )
                    running[topic] = mass
                topic = 0
                while topic < width - 1 and running[topic] <= draws[index] * mass:
                    topic += 1
                topics[index] = <uint8_t>topic
                of_term[topic] += 1
                totals[topic] += 1
                in_work[topic] += 1


cdef void settle(
    const int32_t[::1] terms, const float[:, ::1] likelihoods, double alpha, double[::1] shares
) noexcept nogil:
    """Divide each token among the topics by their shares, and the shares by that, in turn."""
    cdef Py_ssize_t width = likelihoods.shape[1], index, topic, known
    cdef double[MOST_TOPICS] claims
    cdef double mass, share, moved
    cdef const float* of_term
    for topic in range(width):
        shares[topic] = 1.0 / width
    for _ in range(MOST_ROUNDS):
        known = 0
        for topic in range(width):
            claims[topic] = 0
        for index in range(terms.shape[0]):
            if terms[index] < 0:
                continue
            of_term, mass = &likelihoods[terms[index], 0], 0
            for topic in range(width):
                mass += shares[topic] * of_term[topic]
            mass = 1 / mass
            for topic in range(width):
                claims[topic] += of_term[topic] * mass
            known += 1
        moved = 0
        for topic in range(width):
            share = (alpha + shares[topic] * claims[topic]) / (alpha * width + known)
            moved += fabs(share - shares[topic])
            shares[topic] = share
        if moved < SETTLED:
            return


def infer(const int32_t[::1] terms not None, const float[:, ::1] likelihoods not None, double alpha):
    check(terms, likelihoods.shape[0], likelihoods.shape[1])
    shares = np.empty(likelihoods.shape[1])
    cdef double[::1] out = shares
    with nogil:
        settle(terms, likelihoods, alpha, out)
    return shares
