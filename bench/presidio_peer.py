"""Redacts a folder of texts with Presidio's default analyzer, as its own guide sets it up.

It needs presidio-analyzer from PyPI, and spacy-model-en_core_web_lg from conda-forge.
"""

import argparse
from pathlib import Path

from presidio_analyzer import AnalyzerEngine


def redacted(analyzer: AnalyzerEngine, text: str) -> str:
    """Puts a placeholder for all that Presidio finds, and leaves the line breaks."""
    hidden = [False] * len(text)
    for found in analyzer.analyze(text=text, language="en"):
        hidden[found.start : found.end] = [c != "\n" for c in text[found.start : found.end]]
    return "".join(c if not hidden[i] else "" if i > 0 and hidden[i - 1] else "[Hidden]" for i, c in enumerate(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    analyzer = AnalyzerEngine()
    args.out.mkdir(exist_ok=True)
    for path in sorted(args.texts.iterdir()):
        (args.out / path.name).write_text(redacted(analyzer, path.read_text()))


if __name__ == "__main__":
    main()
