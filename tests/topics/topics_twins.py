"""The topics pipeline's native functions again in plain Python."""


def subword_buckets(word, shortest, longest, count):
    marked = f"<{word}>"
    grams = [
        marked[start : start + size]
        for start in range(len(marked))
        for size in range(shortest, min(longest, len(marked) - start) + 1)
    ]
    return [fnv(gram) % count for gram in grams]


def fnv(text):
    code = 2166136261
    for byte in text.encode():
        signed = byte - 256 * (byte > 127)
        code = (code ^ signed) * 16777619 % 2**32
    return code


def sweep(works, topics, pseudo_counts, draws, alpha, beta):
    """Counts everything afresh for each token. Returns the new topics."""
    tokens = [(work, term) for work, terms in enumerate(works) for term in terms]
    topics, vocabulary = list(topics), len(pseudo_counts)
    for at, (work, term) in enumerate(tokens):
        running = [0]
        for topic, seeded in enumerate(zip(*pseudo_counts, strict=True)):
            others = [token for n, token in enumerate(tokens) if n != at and topics[n] == topic]
            in_work = sum(other == work for other, _ in others)
            of_term = sum(other == term for _, other in others) + seeded[term]
            total = len(others) + sum(seeded) + beta * vocabulary
            running.append(running[-1] + (in_work + alpha) * (of_term + beta) / total)
        topics[at] = sum(edge <= draws[at] * running[-1] for edge in running[1:-1])
    return topics


def infer(terms, likelihoods, alpha):
    width = len(likelihoods[0])
    shares = [1 / width] * width
    for _ in range(100):
        counts = [alpha] * width
        for term in terms:
            if term >= 0:
                joint = [share * p for share, p in zip(shares, likelihoods[term], strict=True)]
                counts = [count + p / sum(joint) for count, p in zip(counts, joint, strict=True)]
        before, shares = shares, [count / sum(counts) for count in counts]
        if sum(abs(old - new) for old, new in zip(before, shares, strict=True)) < 1e-6:
            break
    return shares
