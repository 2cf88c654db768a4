"""The topics pipeline, from labelled works to a bundle's parts."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.topics import (
    COMMON_WORDS,
    FLOAT_GRAPH,
    GRAPH_INPUT,
    INT8_GRAPH,
    TOPICS,
    VECTORS,
)
from trigcore.pipelines.topics.features import Floats
from trigcore.runtime.session import Session
from trigcore_export.topics import coarse, heads
from trigcore_export.topics.corpus import STOP_WORDS
from trigcore_export.topics.featurise import TABLE, featurise
from trigcore_export.topics.groups import Groups, choose_groups, group_truth
from trigcore_export.topics.networks import ROWS_AT_ONCE, name_layers, named_layers
from trigcore_export.topics.stack import write_stack
from trigcore_export.topics.table import Table
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.release import Exported
from trigcore_export.training.works import Works

WINDOW_WORDS, WINDOW_OVERLAP = 100, 25
_GROUPS, _COARSE, _HEADS = "groups.json", "coarse.npz", "heads.npz"


def train(checkpoint: Checkpoint, works: Works) -> None:
    groups = choose_groups(works, checkpoint.settings["groups"])
    table = featurise(checkpoint, works, groups)
    checkpoint.step(_GROUPS, lambda path: path.write_text(json.dumps(groups)))
    first = checkpoint.step(_COARSE, partial(_write_coarse, checkpoint, table, works, groups))
    inputs = table.inputs(_load(first)["scores"])
    checkpoint.step(_HEADS, partial(_write_heads, checkpoint, table, works, inputs))


def _write_coarse(
    checkpoint: Checkpoint, table: Table, works: Works, groups: Groups, path: Path
) -> None:
    settings = checkpoint.settings
    truth, known = (flags[table.work_of] for flags in group_truth(works, groups))
    model: dict[str, Any]
    if settings["variant"] == "s":
        scores, model = np.empty((len(truth), 0), np.float32), {}
    elif settings["coarse"] == "mlp":
        scores, model = coarse.fit_network(
            table, truth, known, settings["epochs"], settings["seed"]
        )
    else:
        scores, model = coarse.fit_forest(table, truth, settings["threads"], settings["seed"])
    np.savez(path, scores=scores, **model)


def _write_heads(
    checkpoint: Checkpoint, table: Table, works: Works, inputs: Floats, path: Path
) -> None:
    settings = checkpoint.settings

    def write(lambdas: heads.Lambdas, path: Path) -> None:
        layers = heads.fit_heads(
            table, inputs, works, lambdas, settings["epochs"], settings["seed"]
        )
        np.savez(path, lambdas=lambdas, **name_layers(layers))

    tried = [
        _load(checkpoint.step(f"heads-{number}.npz", partial(write, lambdas)))
        for number, lambdas in enumerate(heads.lambdas_to_try(settings["variant"], works))
    ]
    scores = [heads.score_validation(table, inputs, named_layers(each)) for each in tried]
    best = heads.choose_best(checkpoint.validation_works, scores)
    chosen: dict[str, Any] = {
        name: np.stack([tried[choice][name][label] for label, choice in enumerate(best)])
        for name in tried[0]
    }
    np.savez(path, **chosen)


def export(checkpoint: Checkpoint) -> Exported:
    second, first = _load(checkpoint.finished(_HEADS)), _load(checkpoint.finished(_COARSE))
    table, layers = Table.load(checkpoint.finished(TABLE)), named_layers(second)
    trained_scores = heads.score_validation(table, table.inputs(first.pop("scores")), layers)
    in_float, in_int8 = (write_stack(table.scaling, first, layers, int8=on) for on in (False, True))
    copied = (VECTORS, TOPICS, COMMON_WORDS)
    float_scores = _run(in_float, table)
    return Exported(
        pipeline=checkpoint.pipeline,
        files={name: checkpoint.finished(name).read_bytes() for name in copied}
        | {FLOAT_GRAPH: in_float},
        int8_files={INT8_GRAPH: in_int8},
        settings={
            "variant": checkpoint.settings["variant"],
            "groups": json.loads(checkpoint.finished(_GROUPS).read_bytes()),
            "lambdas": dict(zip(checkpoint.labels, second["lambdas"].tolist(), strict=True)),
            "section_lemmas": table.section,
            "window_words": WINDOW_WORDS,
            "window_overlap": WINDOW_OVERLAP,
            "stop_words": STOP_WORDS.split(),
        },
        validation=checkpoint.validation,
        float_errors=float_scores - trained_scores,
        float_scores=float_scores,
        int8_scores=_run(in_int8, table),
    )


def _run(graph: bytes, table: Table) -> Floats:
    session, rows = Session(graph), table.rows[table.is_validation]
    chunks = np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
    return table.by_work(np.vstack([session.run({GRAPH_INPUT: chunk})[0] for chunk in chunks]))


def _load(path: Path) -> dict[str, NDArray[Any]]:
    with np.load(path) as saved:
        return dict(saved)
