"""Sahin et al. (2023): a transformer reads each window, and an LSTM for each label reads those."""

import numpy as np

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.options import Options
from trigcore.pipelines import Assessment, DocumentPipeline
from trigcore.pipelines.findings import findings, reaching
from trigcore.pipelines.hierarchical.encoder import Encoder
from trigcore.pipelines.hierarchical.heads import Heads, runs
from trigcore.pipelines.hierarchical.places import find_passages
from trigcore.pipelines.hierarchical.windows import Cutter, clean_chapters
from trigcore.pipelines.language import LanguageCheck
from trigcore.result import Passage
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device
from trigcore.runtime.workers import Workers

INT8_ENCODER = "encoder.onnx"
FLOAT_ENCODER = "encoder-float.onnx"


class HierarchicalPipeline(DocumentPipeline):
    def __init__(self, bundle: Bundle, device: Device) -> None:
        settings = bundle.settings
        self._thresholds = bundle.thresholds
        self._columns = {label: bundle.labels.index(label) for label in bundle.assessed}
        self._language = LanguageCheck(bundle.read("common-words.txt").decode())
        self._cutter = Cutter(bundle.read("tokenizer.json"), settings)
        # Export leaves the int8 graph out if it fails verification.
        is_float = bundle.is_float or INT8_ENCODER not in bundle.hashes
        graph = bundle.read(FLOAT_ENCODER if is_float else INT8_ENCODER)
        self._encoder = Encoder(graph, device, bundle.is_float, settings["padding"])
        self._heads = Heads(bundle.read("heads.onnx"), device, settings["longest_run"])

    def assess_document(self, document: Document, options: Options, workers: Workers) -> Assessment:
        thresholds = self._thresholds[options.sensitivity]
        chapters = clean_chapters(document)
        unjudged = self._language.judge(document, chapters)
        windows = self._cutter.cut(document, chapters)
        if not windows:
            raise InputError("no-text", "There are only stop words and links, which are not read.")
        features = self._encoder.features([window.tokens for window in windows], workers)
        by_run = self._heads.by_run(features).astype(np.float64).round(4)
        scores = {label: float(by_run[:, at].max()) for label, at in self._columns.items()}

        warned = reaching(scores, thresholds)
        if not warned:
            return Assessment(scores, (), 1.0, unjudged)
        by_window = self._heads.by_window(features)
        rows = runs(len(windows), self._heads.longest_run)

        def passages(label: str) -> tuple[Passage, ...]:
            at, threshold = self._columns[label], thresholds[label]
            warned_runs = rows[by_run[:, at] >= threshold]
            return find_passages(document, windows, warned_runs, by_window[:, at], threshold)

        return Assessment(scores, findings(document, warned, scores, passages), 1.0, unjudged)


load = HierarchicalPipeline
