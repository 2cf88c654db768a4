"""The default pipeline: a screen, then an encoder where it might matter, then a judge in doubt."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from threading import Lock

import numpy as np

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.options import Options
from trigcore.pipelines import Assessment, Outcome
from trigcore.pipelines.findings import findings, reaching
from trigcore.pipelines.language import LanguageCheck
from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages.encoder import (
    ENCODER,
    JUDGE,
    TOKENIZER_FILE,
    Encoder,
    Logits,
    load_tokenizer,
)
from trigcore.pipelines.passages.format1 import migrate
from trigcore.pipelines.passages.head import Floats, Head
from trigcore.pipelines.passages.reading import ENCODED, JUDGED, SCREENED, Reading
from trigcore.pipelines.passages.scenes import Scenes
from trigcore.pipelines.passages.screen import ConvolutionalScreen, Screen
from trigcore.pipelines.passages.settings import COMMON_WORDS_FILE, HEAD_FILE, Settings, at_odds
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device
from trigcore.runtime.workers import Workers

_NOTHING = np.array([[np.inf], [np.inf], [0]])


class PassagesPipeline:
    def __init__(self, bundle: Bundle, device: Device) -> None:
        self.screen: Screen
        if bundle.format == 1:
            self.settings, self.screen, self.head = migrate(bundle)
        else:
            self.settings = Settings.from_manifest(bundle.settings)
            self.head = Head(**bundle.read_arrays(HEAD_FILE))
        parts = load_tokenizer(bundle.read(TOKENIZER_FILE)), bundle.hashes, bundle.read
        with ThreadPoolExecutor(1) as pool:  # two graphs load side by side
            encoder = pool.submit(Encoder, ENCODER, *parts, bundle.is_float, device)
            if bundle.format > 1:
                self.screen = ConvolutionalScreen(bundle.read)
            self._language = LanguageCheck(bundle.read(COMMON_WORDS_FILE).decode(), "English")
        self.encoder = encoder.result()
        self.takes_batches = bundle.is_float  # one short work cannot fill a GPU
        self._thresholds = bundle.thresholds
        self._column_of = {label: self.settings.column_of[label] for label in bundle.assessed}
        self._load_judge = cache(partial(Encoder, JUDGE, *parts, bundle.is_float, device))
        self._loading = Lock()

    @property
    def judge(self) -> Encoder:
        with self._loading:
            return self._load_judge()

    def assess(
        self, documents: Sequence[Document], options: Options, workers: Workers
    ) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        readable: list[tuple[int, Layout, InputError | None]] = []
        workers.begin("clean")
        for index, document in enumerate(documents):
            layout = self.lay_out(document)
            try:
                words = [chapter.words for chapter in layout.chapters]
                readable.append((index, layout, self._language.judge(document, words)))
            except InputError as error:
                outcomes[index] = error
        readings = self.read([layout for _, layout, _ in readable], options, workers)
        workers.begin("sum up")
        for (index, _, unjudged), reading in zip(readable, readings, strict=True):
            outcomes[index] = self.conclude(documents[index], reading, options, unjudged)
        return [outcomes[index] for index in range(len(documents))]

    def lay_out(self, document: Document) -> Layout:
        return Layout(document, self.settings.segment_words, self.settings.segment_overlap)

    def read(self, layouts: Sequence[Layout], options: Options, workers: Workers) -> list[Reading]:
        judges = bool(self.settings.doubtful and (options.thorough or options.avoid))
        screening, encoding, judging = workers.split(1, 4, 8 * judges)
        workers.begin("screen")
        readings = [
            Reading(layout, np.concatenate(self._screen_chapters(layout, part)))
            for layout, part in zip(layouts, screening.split(*map(len, layouts)), strict=True)
        ]
        workers.begin("encode")
        self._read_closer(readings, ENCODED, options, encoding)
        if judges:
            workers.begin("judge")
            self._read_closer(readings, JUDGED, options, judging)
        return readings

    def _screen_chapters(self, layout: Layout, workers: Workers) -> list[Logits]:
        return workers.map(lambda cut: self.screen.logits(cut.words, cut.windows), layout.chapters)

    def _read_closer(
        self, readings: Sequence[Reading], depth: int, options: Options, workers: Workers
    ) -> None:
        chosen = [self._choose(reading, depth, options) for reading in readings]
        pairs = list(zip(readings, chosen, strict=True))
        if texts := [reading.layout.text(window) for reading, own in pairs for window in own]:
            logits = (self.judge if depth == JUDGED else self.encoder).encode(texts, workers)
            by_reading = np.split(logits, np.cumsum([len(own) for own in chosen[:-1]], dtype=int))
            for (reading, windows), rows in zip(pairs, by_reading, strict=True):
                reading.record(depth, windows, rows)

    def _choose(self, reading: Reading, depth: int, options: Options) -> list[range]:
        settings, evidence = self.settings, self.head.evidence(reading.logits, reading.depth)
        length = _length(reading.layout, options)
        limits = self._limits(length, depth, options)
        if depth == JUDGED:
            return reading.choose(evidence, limits, settings.judge_reach, fewest=0)
        fewest = round(settings.fewest_windows * len(evidence) / length)
        fewest = len(evidence) if options.thorough else fewest
        return reading.choose(evidence, limits, settings.encoder_reach, fewest)

    def _limits(self, segments: float, depth: int, options: Options) -> Floats:
        """A label that is read closely gets more of the encoder's time, and all of the judge's."""
        settings, columns = self.settings, len(self.head.bias)
        is_close = np.full(columns, options.thorough)
        is_close[[self._column_of[label] for label in options.avoid]] = True
        if depth == JUDGED and settings.doubtful:
            return np.where(is_close, settings.doubtful.limits(segments, columns), _NOTHING)
        close, quick = (each.limits(segments, columns) for each in (settings.close, settings.quick))
        return np.where(is_close, close, quick)

    def conclude(
        self,
        document: Document,
        reading: Reading,
        options: Options,
        unjudged: InputError | None = None,
    ) -> Assessment:
        settings, thresholds = self.settings, self._thresholds[options.sensitivity]
        evidence = self.head.evidence(reading.logits, reading.depth)
        length = _length(reading.layout, options)
        by_column = self.head.document_scores(evidence, length).round(4).tolist()
        scores = {label: by_column[column] for label, column in self._column_of.items()}
        warned = reaching(scores, thresholds)
        least = {
            label: at_odds(
                threshold, settings.passage_odds if label in warned else settings.possible_odds
            )
            for label, threshold in thresholds.items()
        }
        ceilings = self.head.scene_ceilings(evidence)
        scenes = {
            label: Scenes(reading.layout, evidence, column, self.head, settings.edges)
            for label, column in self._column_of.items()
            if label in warned or max(scores[label], ceilings[column]) >= least[label]
        }
        # A scene's own score knows nothing of the text's length, which so cannot silence it.
        doubts = {
            label: max(scores[label], own.scores.max())
            for label, own in scenes.items()
            if label not in warned
        }
        possible = sorted(reaching(doubts, least), key=lambda label: -scores[label])
        warnings, possibles = (
            findings(document, labels, scores, lambda label: scenes[label].passages(least[label]))
            for labels in (warned, possible)
        )
        coverage = round(float(np.mean(reading.depth > SCREENED)), 4)
        return Assessment(scores, warnings, coverage, unjudged, possible=possibles)


def _length(layout: Layout, options: Options) -> float:
    """In segments: the text's own, or that of the book that it is part of."""
    words = sum(len(chapter.words) for chapter in layout.chapters)
    return len(layout) * max(options.book_words / words, 1)


load = PassagesPipeline
