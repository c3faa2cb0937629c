"""Measures how training, tagging and tuning scale with threads, and the share of their time that is serial."""

import argparse
import json
import os
from statistics import median

from harness import Tagloom, built, header, processor, row

ENCODER = "--encoder distilbert/distilroberta-base"

TASKS = {
    "Training the paper's network": "train m bionlp13cg --model hier --epochs 3",
    "Training on cached states": f"train m bionlp13cg {ENCODER}",
    "Tuning two layers": f"train m crossner-ai {ENCODER} --tune 2 --epochs 2",
    "Tagging with the paper's network": "tag plain --file long.txt",
    "Tagging with an encoder": "tag tuned --file short.txt",
}


def run(tagloom: Tagloom, line: str, threads: int) -> tuple[float, str]:
    """Returns the seconds, and the tagged text or every epoch's loss to the last digit.

    The Go runtime gets no more cores than the work does. Removing the model makes the workspace forget its training.
    """
    tagloom.env = {"GOMAXPROCS": str(threads)}
    if line.startswith("tag"):
        command, _, name = line.rpartition(" ")
        out = tagloom.folder / "tagged.jsonl"
        return tagloom(command, tagloom.folder / name, "--out", out, f"--threads={threads}").seconds, out.read_text()
    outcome = tagloom(f"{line} --threads {threads}")
    tagloom("remove m")
    assert isinstance(outcome.value, dict)
    return outcome.seconds, repr(outcome.value["curve"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a word that the names of the wanted tasks have")
    args = parser.parse_args()
    counts = [n for n in (1, 2, 4, 8, 16) if n <= (os.cpu_count() or 1)]
    print(processor())
    with built() as tagloom:
        for corpus in "bionlp13cg", "bc5cdr", "crossner-ai":
            tagloom(f"load {corpus}")
        tagloom("export bc5cdr:train --out", notes := tagloom.folder / "notes.jsonl")
        texts = [json.loads(line)["text"] + "\n\n" for line in notes.read_text().splitlines()]
        (tagloom.folder / "long.txt").write_text("".join(texts) * 8)
        (tagloom.folder / "short.txt").write_text("".join(texts)[:150_000])
        tagloom("train plain bc5cdr --model hier --epochs 1")
        tagloom(f"train tuned crossner-ai {ENCODER} --tune 2 --epochs 1")
        if args.only in "Training on cached states":
            tagloom(f"train warm bionlp13cg {ENCODER} --epochs 1 --hidden 4")
        header(["Task", *(f"Seconds on {n}" for n in counts), "Serial share", "8 cores against 2"])
        for name, line in TASKS.items():
            if args.only not in name:
                continue
            rounds = [{n: run(tagloom, line, n) for n in counts} for _ in range(args.rounds)]
            assert len({bits for one in rounds for _, bits in one.values()}) == 1, f"{name}: the threads change the result"
            # By Amdahl's law, n threads take serial + (1 - serial) / n of the time of one.
            serial = max(0.0, median(2 * one[2][0] / one[1][0] - 1 for one in rounds))
            if 8 in counts:
                gain = f"{median(one[2][0] / one[8][0] for one in rounds):.1f}"
            else:
                gain = f"{(serial + (1 - serial) / 2) / (serial + (1 - serial) / 8):.1f}, predicted"
            row([name, *(f"{median(one[n][0] for one in rounds):.1f}" for n in counts), f"{serial:.0%}", gain])


if __name__ == "__main__":
    main()
