"""Measures how training, tagging and tuning scale with threads, and the share of their time that is serial."""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median

from harness import Tagloom, built, header, processor, row

ENCODER = "--encoder distilbert/distilroberta-base"

TASKS = {
    "Training the paper's network": "train bionlp13cg --model hier --epochs 3",
    "Training on cached states": f"train bionlp13cg {ENCODER}",
    "Tuning two layers": f"train crossner-ai {ENCODER} --tune 2 --epochs 2",
    "Tagging with the paper's network": "tag plain --file long.txt",
    "Tagging with an encoder": "tag tuned --file short.txt",
}


def run(tagloom: Tagloom, line: str, threads: int, copy: int = 0) -> tuple[float, str]:
    """Returns the seconds, and the tagged text or every epoch's loss to the last digit.

    The Go runtime gets no more cores than the work does. Removing the model makes the workspace forget its training.
    Each copy has a model, a seed and an output of its own.
    """
    tagloom.env = {"GOMAXPROCS": str(threads)}
    if line.startswith("tag"):
        command, _, name = line.rpartition(" ")
        out = tagloom.folder / f"tagged{copy}.jsonl"
        return tagloom(command, tagloom.folder / name, "--out", out, f"--threads={threads}").seconds, out.read_text()
    outcome = tagloom(f"train m{copy} {line.removeprefix('train')} --seed {copy} --threads {threads}")
    tagloom(f"remove m{copy}")
    assert isinstance(outcome.value, dict)
    return outcome.seconds, repr(outcome.value["curve"])


def side_by_side(tagloom: Tagloom, line: str) -> float:
    """Returns the seconds on one thread while a second copy runs. Two busy cores share their cache, their memory and their power."""
    with ThreadPoolExecutor(2) as pool:
        return mean(pool.map(lambda copy: run(tagloom, line, 1, copy)[0], range(2)))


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
        header(["Task", *(f"Seconds on {n}" for n in counts), "On 1, beside a copy", "Serial share", "8 cores against 2"])
        for name, line in TASKS.items():
            if args.only not in name:
                continue
            rounds, beside = [], []
            for _ in range(args.rounds):
                beside.append(side_by_side(tagloom, line))
                rounds.append({n: run(tagloom, line, n) for n in counts})
            assert len({bits for one in rounds for _, bits in one.values()}) == 1, f"{name}: the threads change the result"
            # By Amdahl's law, n threads take serial + (1 - serial) / n of the time of one that is as quick as each of them.
            serial = max(0.0, median(2 * one[2][0] / single - 1 for one, single in zip(rounds, beside, strict=True)))
            if 8 in counts:
                gain = f"{median(one[2][0] / one[8][0] for one in rounds):.1f}"
            else:
                gain = f"{(serial + (1 - serial) / 2) / (serial + (1 - serial) / 8):.1f}, predicted"
            seconds = [*(median(one[n][0] for one in rounds) for n in counts), median(beside)]
            row([name, *(f"{time:.1f}" for time in seconds), f"{serial:.0%}", gain])


if __name__ == "__main__":
    main()
