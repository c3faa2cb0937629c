"""Measures what partial labels, train --from, annotation and rules give, on corpora from the catalogue. Name the parts to run.

Run the part rules on a machine that is doing nothing else.
"""

import argparse
import random
import re
import string
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from harness import Tagloom, built, header, load_crossner, processor, row, spread


def f1(tagloom: Tagloom, training: str, tests: list[str], seeds: int) -> list[str]:
    """Returns each test's mean and range over seeds. {seed} in the training's words is the seed."""
    scores: dict[str, list[float]] = {test: [] for test in tests}
    for seed in range(seeds):
        tagloom(f"train m {training.format(seed=seed)} --recase=false --seed {seed}")
        for test in tests:
            scores[test].append(100 * tagloom(f"eval m {test}").number("f1"))
    return [f"{mean(each):.1f} ({min(each):.1f} to {max(each):.1f})" for each in scores.values()]


def hidden(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Each seed also forgets other entities."""
    header(["corpus", "all labels", "70% forgotten, the rest unknown", "70% forgotten, the rest O"])
    for corpus in "politics", "science":
        for seed in range(args.seeds):
            path = tagloom.folder / "hidden.conll"
            tagloom(f"derive {corpus}-unknown{seed} {corpus} --hide 0.7 --seed {seed}")
            tagloom(f"export {corpus}-unknown{seed}:train --out", path)
            path.write_text(re.sub(r"\t\?$", "\tO", path.read_text(), flags=re.MULTILINE))
            tagloom(f"load {corpus}-outside{seed} --split train", path)
        trainings = corpus, corpus + "-unknown{seed}", corpus + "-outside{seed}"
        row([corpus, *(f1(tagloom, f"{training} --encoder {args.encoder}", [corpus], args.seeds)[0] for training in trainings)])


def start(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Each seed also draws other sentences."""
    flags = f"--hierarchy general --encoder {args.encoder}"
    for seed in range(args.seeds):
        tagloom(f"derive fifty{seed} science --sample {50 / 650} --seed {seed}")
        tagloom(f"train old{seed} politics {flags} --recase=false --seed {seed}")
    header(["training", "science", "politics"])
    row(["politics", "", *f1(tagloom, f"politics {flags}", ["politics"], args.seeds)])
    row(["50 sentences of science", *f1(tagloom, "fifty{seed} " + flags, ["science"], args.seeds), ""])
    for name, training in {
        "those, from the model of politics": "fifty{seed} --from old{seed}",
        "the same, without rehearsal": "fifty{seed} --from old{seed} --rehearse=false",
    }.items():
        row([name, *f1(tagloom, training, ["science", "politics"], args.seeds)])


def active(tagloom: Tagloom, args: argparse.Namespace) -> None:
    for corpus in args.corpora:
        tagloom(f"load {corpus}")
        run = tagloom(f"experiment active {corpus}-replay {corpus} --encoder {args.encoder} --recase=false --seeds {args.seeds}")
        assert isinstance(run.value, dict) and isinstance(run.value["results"], list)
        header([corpus, "tokens", "F1", "±"])
        for result in run.value["results"]:
            assert isinstance(result, dict) and isinstance(result["f1"], float) and isinstance(result["spread"], int | float)
            row([str(result["side"]), f"{result['tokens']:,}", f"{100 * result['f1']:.1f}", f"{100 * result['spread']:.1f}"])


def rules(tagloom: Tagloom, _: argparse.Namespace) -> None:
    """The list has invented names, and those of the training text. The model has no encoder, which is the quickest to slow down."""
    rng, path = random.Random(0), tagloom.folder / "text.conll"
    tagloom("export politics:train --out", path)
    people = re.findall(r"^(\S+)\tB-politician\n(\S+)\tI-politician\n\S+\tO", path.read_text(), flags=re.MULTILINE)
    invented = (["".join(rng.choices(string.ascii_lowercase, k=6)).title() for _ in range(2)] for _ in range(1_000_000))
    (tagloom.folder / "names.txt").write_text("".join(" ".join(name) + "\n" for name in [*people, *invented]))
    (tagloom.folder / "names.yaml").write_text("rules:\n  - {tag: politician, file: names.txt}\n")
    tagloom("rules names", tagloom.folder / "names.yaml")
    tagloom("train m politics --epochs 5")
    path.write_text(path.read_text() * 30)

    def seconds(flags: str, *more: str | Path) -> float:
        return tagloom(f"tag m {flags}", *more).seconds

    header(["a new process tags", "s", "with a million names", "times as long", "by round"])
    for name, text in ("a million tokens", ("--file", path, "--out", tagloom.folder / "tagged.conll")), ("one sentence", ("Obama won.",)):
        rounds = []
        for n in range(16):  # each side goes first in half of them
            took = {flags: seconds(flags, *text) for flags in sorted(["", "--rules names"], reverse=n % 2 == 1)}
            rounds.append((took[""], took["--rules names"]))
        row([name, *(f"{median(side):.2f}" for side in zip(*rounds, strict=True)), *spread([b / a for a, b in rounds])])


PARTS: dict[str, Callable[[Tagloom, argparse.Namespace], None]] = {part.__name__: part for part in (hidden, start, active, rules)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--encoder", default="distilbert/distilroberta-base")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--corpora", nargs="+", default=["btc", "bc5cdr"], help="for active")
    parser.add_argument("--keep", type=Path, help="a folder for the workspace, so that a second run remembers the first")
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        print(processor())
        load_crossner(tagloom)
        for part in args.parts:
            PARTS[part](tagloom, args)


if __name__ == "__main__":
    main()
