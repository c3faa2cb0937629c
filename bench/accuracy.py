"""Checks tagloom's F1, with default settings, against a PyTorch build of the same models.

The corpora come from the catalogue. It fails if a score is more than 2.5 below the reference.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from harness import Tagloom, built, header, load_crossner, row

MARGIN = 2.5


@dataclass
class Task:
    name: str
    training: str
    reference: dict[str, float]  # strict F1 by test corpus: one seed, no pretrained vectors


TASKS = [
    Task("hier", "politics science --hierarchy general --model hier", {"politics": 69.4, "science": 50.8, "ewt": 38.2}),
    Task("concat", "politics science --hierarchy general --model concat", {"politics": 72.4, "science": 57.5, "ewt": 41.7}),
    Task("indep", "politics science --hierarchy general --model indep", {"politics": 61.7, "science": 51.9, "ewt": 38.4}),
    Task("mtl", "politics science --hierarchy general --model mtl", {"politics": 59.8, "science": 49.9, "ewt": 39.1}),
    Task("hier-person", "politics-without-person science-only-person --hierarchy general --model hier", {"politics-person": 72.8}),
    Task("hier-disease", "bc5cdr-without-disease ncbi-disease --hierarchy biomedical --model hier", {"bc5cdr": 68.5}),
]


def prepare(tagloom: Tagloom) -> None:
    load_crossner(tagloom)
    for name in "uner-en-ewt", "bc5cdr", "ncbi-disease":
        tagloom(f"load {name}")
    tagloom("derive ewt uner-en-ewt")
    tagloom("derive politics-without-person politics --without Person --hierarchy general")
    tagloom("derive science-only-person science --only Person --hierarchy general")
    tagloom("derive politics-person politics --merge Person --hierarchy general")
    tagloom("derive bc5cdr-without-disease bc5cdr --without Disease --hierarchy biomedical")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings")
    args = parser.parse_args()
    short = 0
    with built(args.keep) as tagloom:
        prepare(tagloom)
        header(["model", "test", "F1", "each seed", "reference", "difference"])
        for task in TASKS:
            models = [f"{task.name}-{seed}" for seed in range(args.seeds)]
            for seed, model in enumerate(models):
                tagloom(f"train {model} {task.training} --patience 8 --seed {seed} --threads {args.threads} --resume")
            for test, reference in task.reference.items():
                scores = [100 * tagloom(f"eval {model} {test}").number("f1") for model in models]
                short += mean(scores) < reference - MARGIN
                each = ", ".join(f"{score:.1f}" for score in scores)
                row([task.name, test, f"{mean(scores):.1f}", each, f"{reference}", f"{mean(scores) - reference:+.1f}"])
    if short:
        raise SystemExit(f"{short} of the scores are more than {MARGIN} below the reference")


if __name__ == "__main__":
    main()
