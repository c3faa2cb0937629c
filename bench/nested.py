"""Compares a model of nested entities with one of the same corpus's outermost entities, on a frozen encoder."""

import argparse
from pathlib import Path
from statistics import mean

from harness import Tagloom, built, header, processor, row, spread


def compare(tagloom: Tagloom, corpus: str, args: argparse.Namespace) -> None:
    """Both models train on cached states, in turn. Outermost entities are scored on the corpus without its inner ones."""
    tagloom(f"load {corpus} --nested outermost")
    tagloom(f"derive flat {corpus}")
    tagloom(f"load {corpus}")
    tagloom(f"train m {corpus} --encoder {args.encoder} --epochs 1 --hidden 4")
    figures: dict[str, list[list[float]]] = {"flat": [], corpus: []}
    for seed in range(args.seeds):
        for name, rows in figures.items():
            seconds = tagloom(f"train m {name} --encoder {args.encoder} --seed {seed}").seconds
            every, outermost = tagloom(f"eval m {corpus}:{args.split}"), tagloom(f"eval m flat:{args.split}")
            rows.append([100 * every.number("f1"), 100 * every.number("inner", "recall"), 100 * outermost.number("f1"), seconds])
            tagloom("remove m")
    ratio, _ = spread([nested[-1] / flat[-1] for flat, nested in zip(*figures.values(), strict=True)])
    for name, rows in figures.items():
        cells = [f"{mean(column):.1f}" for column in zip(*rows, strict=True)]
        row([corpus, "flat" if name == "flat" else "nested", *cells, "" if name == "flat" else ratio])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["litbank", "gum"])
    parser.add_argument("--encoder", default="distilbert/distilroberta-base")
    parser.add_argument("--split", default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the cached states")
    args = parser.parse_args()
    print(processor())
    header(["Corpus", "Model", "F1, all mentions", "Recall, inner", "F1, outermost", "Seconds", "Ratio"])
    with built(args.keep) as tagloom:
        for corpus in args.corpora:
            compare(tagloom, corpus, args)


if __name__ == "__main__":
    main()
