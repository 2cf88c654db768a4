"""The arguments that the default model's commands share."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from trigcore_export.passages.corpus import Corpus


def corpus_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path, help="holds books/, stories/, modern/ and landmarks/")
    parser.add_argument("--labels", type=Path, default=Path("export/data"))
    parser.add_argument("--work", type=Path, default=Path("build/passages"), help="for checkpoints")
    return parser


def open_corpus(arguments: Namespace) -> Corpus:
    return Corpus(arguments.texts, arguments.labels)
