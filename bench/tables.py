"""Prints the table of docs/files.md: the speed of tag on short rows, against that of eval on the same rows."""

import argparse
import csv
import json
import random
from pathlib import Path
from statistics import median

from harness import Tagloom, built, header, processor, row, spread


def write_rows(tagloom: Tagloom, count: int) -> None:
    """Writes MEDDOCAN's sentences of 3 to 16 tokens, over and over, so that no row equals one near it."""
    notes, sentences = tagloom.folder / "notes.jsonl", set()
    tagloom("export meddocan --kind corpus --out", notes)
    for line in notes.read_bytes().splitlines():
        note = json.loads(line)
        sentences |= {note["text"][tokens[0][0] : tokens[-1][1]] for tokens in note["sentences"] if 3 <= len(tokens) <= 16}
    texts = random.Random(0).sample(sorted(sentences), len(sentences))
    with (
        (tagloom.folder / "rows.csv").open("w", encoding="utf-8", newline="") as table,
        (tagloom.folder / "rows.jsonl").open("w", encoding="utf-8") as records,
    ):
        writer = csv.writer(table)
        writer.writerow(["id", "text"])
        for i in range(count):
            writer.writerow([i, texts[i % len(texts)]])
            print(json.dumps({"id": i, "text": texts[i % len(texts)], "entities": []}), file=records)
    tagloom("load rows --split test", tagloom.folder / "rows.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the training")
    parser.add_argument("--model", help="a model of MEDDOCAN that is in that folder's workspace already")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        model = args.model or "all"
        if not args.model:
            tagloom("load meddocan")
            tagloom("train all meddocan --hierarchy meddocan --model hier --epochs 20 --patience 5 --threads 1")
        write_rows(tagloom, args.rows)
        cases = {"CSV, with entities": "csv", "JSON lines, with entities": "jsonl"}
        results: dict[str, list[tuple[float, float, float]]] = {name: [] for name in cases}
        for _ in range(args.rounds):
            scoring = tagloom(f"eval {model} rows --tagset meddocan").number("tokens_per_second")
            for name, kind in cases.items():
                files = ["--file", str(tagloom.folder / f"rows.{kind}"), "--out", str(tagloom.folder / f"out.{kind}")]
                done = tagloom(f"tag {model} --column text", *files)
                speed = done.number("tokens") / done.seconds
                results[name].append((speed, speed / scoring, done.peak_mib))
        print(processor())
        header(["Rows", "Tokens a second", "Share of `eval`'s", "Range", "Peak memory"])
        for name, rounds in results.items():
            speeds, ratios, peaks = zip(*rounds, strict=True)
            row([name, f"{median(speeds):,.0f}", *spread(ratios), f"{max(peaks):.0f} MiB"])


if __name__ == "__main__":
    main()
