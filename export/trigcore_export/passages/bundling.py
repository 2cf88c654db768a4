"""The trained graphs to a released bundle, with its settings, head and thresholds."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from trigcore.labels import EXTRA_LABELS, PAN_LABELS
from trigcore.options import SENSITIVITIES, Options, Sensitivity
from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages import PassagesPipeline
from trigcore.pipelines.passages.head import Floats, Head
from trigcore.pipelines.passages.reading import Effort, Reading
from trigcore.pipelines.passages.scenes import Edges
from trigcore.pipelines.passages.settings import HEAD_FILE, Settings
from trigcore.runtime.bundle import Bundle, pack_arrays, write_bundle
from trigcore.runtime.workers import Workers, usable_cores
from trigcore_export.passages import calibrate
from trigcore_export.passages.corpus import ALIASES, DEPICTED, LABELS, MENTIONED, Example
from trigcore_export.passages.default_recipe import Recipe
from trigcore_export.passages.measures import as_document
from trigcore_export.passages.remembering import remembering_tagger
from trigcore_export.training.release import Exported
from trigcore_export.training.thresholds import Validation

DESCRIPTIONS = PAN_LABELS | EXTRA_LABELS
# These, `BLEND` and `THRESHOLDS` were chosen on the tuning part.
SETTINGS = Settings(
    column_of={
        label: LABELS.index(ALIASES.get(label, label))
        for label in DESCRIPTIONS
        if label != "underage"
    },
    segment_words=40,
    segment_overlap=0,
    encoder_reach=1,
    judge_reach=2,
    quick=Effort(floor=-2.2, windows=3, long_from=8000),
    close=Effort(floor=-5.0),
    doubtful=Effort(floor=-3.5, ceiling=2.5, windows=8, long_from=600),
    edges=Edges(floor=-2.5, gap=4, margin=1),
    possible_odds=0.24,
    passage_odds=0.28,
    fewest_windows=4,
)
BLEND = np.array([[0.4, 0.6, 0, 0, -0.4], [0.15, 0.15, 0.7, 0, 0], [0.07, 0.06, 0.27, 0.6, 0]])
LENGTHS = np.array([8.0, 150.0])
# Fitted label by label, they would follow the written scenes, which are far easier than real ones.
THRESHOLDS: dict[Sensitivity, float] = {"low": 0.58, "normal": 0.33, "high": 0.1}


def manifest_settings(settings: Settings) -> dict[str, Any]:
    """JSON has no infinity, so a limit that is not set is left out."""
    plain = asdict(
        settings, dict_factory=lambda pairs: {k: v for k, v in pairs if v != float("inf")}
    )
    return dict(json.loads(json.dumps(plain, allow_nan=False)))


def head_file(head: Head) -> dict[str, bytes]:
    return {HEAD_FILE: pack_arrays(**{k: v for k, v in vars(head).items() if v is not None})}


def draft(folder: Path, files: Mapping[str, bytes], settings: Settings, head: Head) -> Bundle:
    """A bundle that reads as the finished one will. Its thresholds mean nothing yet."""
    thresholds = {level: dict.fromkeys(settings.column_of, 0.5) for level in SENSITIVITIES}
    return write_bundle(
        folder,
        name="draft",
        pipeline="passages",
        labels=dict.fromkeys(settings.column_of, ""),
        thresholds=thresholds,
        float_thresholds=thresholds,
        settings=manifest_settings(settings),
        licence="",
        files={**files, **head_file(head)},
    )


def unfitted_head(labels: int) -> Head:
    return Head(BLEND, LENGTHS, np.tile([1.0, 0, 0, 0, 0], (labels, 1)), np.zeros(labels))


def read(pipeline: PassagesPipeline, texts: Sequence[Example], thorough: bool) -> list[Reading]:
    layouts = [pipeline.lay_out(as_document(text)) for text in texts]
    return read_layouts(pipeline, layouts, thorough)


def read_layouts(
    pipeline: PassagesPipeline, layouts: Sequence[Layout], thorough: bool
) -> list[Reading]:
    with ThreadPoolExecutor(usable_cores()) as pool:
        return pipeline.read(layouts, Options(thorough=thorough), Workers(pool, usable_cores()))


def export(recipe: Recipe, settings: Settings = SETTINGS) -> Exported:
    """The int8 check, and which labels are assessed, go by the quick reading of short texts."""
    files, head = recipe.files(), unfitted_head(len(LABELS))
    texts = calibrate.tuning_texts(recipe.corpus)
    short = [text for text in texts if text.kind != "novel"]
    with tempfile.TemporaryDirectory() as folder:
        bundle = draft(Path(folder), files, settings, head)
        _, pipeline = remembering_tagger(bundle, recipe.work)
        quick, thorough = (read(pipeline, texts, closely) for closely in (False, True))
        in_int8 = read(pipeline, short, False)
        in_float = read(PassagesPipeline(bundle.in_float(), "cpu"), short, False)

    def cases(readings: Sequence[Reading]) -> list[calibrate.Case]:
        each = [
            calibrate.Case(text.kind, head.evidence(reading.logits, reading.depth), text.levels)
            for text, reading in zip(texts, readings, strict=True)
        ]
        return list(calibrate.with_burials(each))

    head = calibrate.fit_to_cases(head, cases(quick) + cases(thorough))
    head = calibrate.fit_grading(head, settings.edges, list(zip(texts, thorough, strict=True)))
    columns = [settings.column_of.get(label, 0) for label in DESCRIPTIONS]
    is_judged = np.array([label in settings.column_of for label in DESCRIPTIONS])

    def scores(readings: Sequence[Reading]) -> Floats:
        evidence = (head.evidence(reading.logits, reading.depth) for reading in readings)
        return np.array([head.document_scores(each)[columns] for each in evidence])

    levels = np.array([text.levels[columns] for text in short]) * is_judged
    texts_seen = recipe.texts(recipe.plan.screen.rounds)
    positives = (texts_seen.targets[:, columns] == 1).sum(axis=0) * is_judged
    return Exported(
        pipeline="passages",
        files=files | head_file(head),
        settings=manifest_settings(settings),
        validation=Validation(
            tuple(DESCRIPTIONS), levels >= DEPICTED, levels != MENTIONED, positives.tolist()
        ),
        float_errors=recipe.float_errors(),
        float_scores=scores(in_float),
        int8_scores=scores(in_int8),
        descriptions=DESCRIPTIONS,
        fixed_thresholds={name: dict.fromkeys(DESCRIPTIONS, at) for name, at in THRESHOLDS.items()},
    )
