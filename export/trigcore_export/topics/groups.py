"""The coarse groups of labels. Each gets a topic, and an output of the coarse classifier."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS
from trigcore_export.training.works import Flags, Works

Groups = Mapping[str, Sequence[str]]

# The paper's Table 1.
PAN_GROUPS = {
    "birth": "childbirth abortion pregnancy miscarriages",
    "discrimination": "racism sexism transphobia fat-phobia ableism classism misogyny homophobia",
    "impairment": "mental-illness eating-disorders body-hatred",
    "violence": (
        "violence dissection abduction animal-cruelty abuse child-abuse self-harm blood kidnapping"
    ),
    "death": "death animal-death dying suicide",
    "sex": "sexual-assault incest underage pornographic-content",
}
MOST_GROUPS = 256  # the sampler keeps a topic in a byte


def choose_groups(works: Works, given: Groups | None) -> Groups:
    """The user's groups; else the paper's, for PAN's labels; else clusters by co-occurrence."""
    truth = works.truth[~works.is_validation]
    occurs = np.asarray(truth.any(axis=0))
    present = list(compress(works.labels, occurs))
    if given:
        if unknown := {label for group in given.values() for label in group} - {*works.labels}:
            raise SetupError(f"--groups names {min(unknown)!r}, which is not one of the labels.")
        if len(given) > MOST_GROUPS:
            raise SetupError(f"--groups has more than {MOST_GROUPS} groups.")
        return given
    if set(present) <= set(PAN_LABELS):
        ours = {
            name: [label for label in group.split() if label in present]
            for name, group in PAN_GROUPS.items()
        }
        return {name: group for name, group in ours.items() if group}
    clusters = np.arange(len(present))
    if len(present) > len(PAN_GROUPS):
        tree = linkage(truth.T[occurs], "average", "cosine")
        clusters = cut_tree(tree, len(PAN_GROUPS)).ravel()
    members = [list(compress(present, clusters == cluster)) for cluster in np.unique(clusters)]
    return {group[0]: group for group in members}


def group_truth(works: Works, groups: Groups) -> tuple[Flags, Flags]:
    """For each work and group: whether it has any of the labels, and whether that is known."""
    columns = [[works.labels.index(label) for label in group] for group in groups.values()]
    truth = np.column_stack([works.truth[:, own].any(axis=1) for own in columns])
    return truth, truth | np.column_stack([works.known[:, own].all(axis=1) for own in columns])


def dominant_labels(works: Works) -> Flags:
    """The labels that most works have, such as `pornographic-content` in PAN's corpus."""
    return np.asarray(works.truth[~works.is_validation].mean(axis=0) > 0.5)
