"""Prints the tables of docs/redaction.md: what redaction leaves of MEDDOCAN, and the calibration of two models."""

import argparse
import json
from pathlib import Path

from harness import Tagloom, built, header, row

MODELS = {"all": ("meddocan", "--hierarchy meddocan --epochs 20 --patience 5"), "weak": ("crossner-politics", "")}


def load_as_raw_text(tagloom: Tagloom, split: str) -> None:
    """Loads MEDDOCAN's notes as `tag` cuts them. In the corpus, gold entities guide the cuts."""
    gold, notes, cut, columns = (tagloom.folder / name for name in ["gold.jsonl", f"notes-{split}", "cut.jsonl", "raw.conll"])
    tagloom(f"export meddocan:{split} --out", gold)
    documents = [json.loads(line) for line in gold.read_bytes().splitlines()]
    notes.mkdir(exist_ok=True)
    for i, document in enumerate(documents):
        (notes / f"{i:04}.txt").write_bytes(document["text"].lstrip("\ufeff").encode())
    tagloom("tag all --read-as text --file", notes, "--out", cut)
    with columns.open("w", encoding="utf-8") as out:
        for document, line in zip(documents, cut.read_bytes().splitlines(), strict=True):
            raw = json.loads(line)
            shift = len(document["text"]) - len(raw["text"])
            for sentence in raw["sentences"]:
                for start, end in sentence:
                    tags = (f"B-{e['label']}" for e in document["entities"] if e["start"] < end + shift and start + shift < e["end"])
                    print(raw["text"][start:end], next(tags, "O"), sep="\t", file=out)
                print(file=out)
    tagloom(f"load raw --split {split} --tag-column 2 --format conll", columns)


def redaction(tagloom: Tagloom, split: str) -> None:
    load_as_raw_text(tagloom, split)
    header(["`--recall`", "Threshold", "Recall", "Precision", "Entities exposed", "Recall, raw text", "Precision, raw text"])
    for recall in ["", "0.99", "0.999"]:
        flags = f"--redact --recall {recall}" if recall else "--redact"
        corpus, raw = (tagloom(f"eval all {name}:{split} {flags}") for name in ["meddocan", "raw"])
        scores = [f"{100 * outcome.number(key):.2f}" for outcome in [corpus, raw] for key in ["recall", "precision"]]
        threshold = f"{corpus.number('threshold', 'marginal'):.2g}" if recall else ""
        row([recall or "none", threshold, *scores[:2], f"{corpus.number('exposed')} of {corpus.number('entities'):,}", *scores[2:]])


def halves(tagloom: Tagloom) -> None:
    """Takes the threshold from one half of the dev documents, and tries it on the other."""
    header(["Threshold from", "Recall on the other half"])
    for part in [1, 2]:
        tagloom(f"derive half{part} meddocan --part {part}/2")
    for part in [1, 2]:
        row(
            [
                f"half {part}",
                f"{100 * tagloom(f'eval all half{3 - part}:dev --redact --recall 0.99 --dev half{part}').number('recall'):.2f}",
            ]
        )


def calibration(tagloom: Tagloom, split: str) -> None:
    header(["Corpus", "F1", "Temperature", "Split", "ECE of entities", "scaled", "ECE of marginals", "scaled"])
    for model, (corpus, _) in MODELS.items():
        for on in dict.fromkeys(["dev", split]):
            exact, scaled = (tagloom(f"plot calibration {model} --on {corpus}:{on} {flag}") for flag in ["", "--calibrated"])
            errors = [f"{outcome.number(*key):.3f}" for key in [["ece"], ["tokens", "ece"]] for outcome in [exact, scaled]]
            row(
                [
                    corpus,
                    f"{100 * tagloom(f'eval {model} {corpus}:{on}').number('f1'):.1f}",
                    f"{scaled.number('temperature'):.2f}",
                    on,
                    *errors,
                ]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        for model, (corpus, flags) in MODELS.items():
            tagloom(f"load {corpus}")
            tagloom(f"train {model} {corpus} {flags} --threads 1")
        redaction(tagloom, args.split)
        halves(tagloom)
        calibration(tagloom, args.split)


if __name__ == "__main__":
    main()
