"""Measures what train gives with no flag: how much its seeds differ, and how well its probabilities are calibrated."""

import argparse
from pathlib import Path
from statistics import median

from harness import Tagloom, built, header, row


def stopping(tagloom: Tagloom, encoders: list[str], seeds: int) -> None:
    """Trains on one quarter of WikiGold, and scores on another."""
    tagloom("load wikigold")
    for part in 1, 2:
        tagloom(f"derive quarter{part} wikigold --part {part}/4")
    header(["Encoder", "Context", "Median F1", "Worst", "Best"])
    for encoder in encoders:
        for context in "sentence", "document":
            scores = []
            for seed in range(seeds):
                tagloom(f"train m quarter1 --encoder {encoder} --context {context} --recase=false --seed {seed}")
                scores.append(100 * tagloom("eval m quarter2:train").number("f1"))
            row([encoder, context, *(f"{score:.1f}" for score in (median(scores), min(scores), max(scores)))])


def calibration(tagloom: Tagloom, encoders: list[str]) -> None:
    header(["Domain", "Encoder", "F1", "Temperature", "ECE", "with --calibrated=false"])
    for domain in "ai", "literature", "music", "politics", "science":
        corpus = f"crossner-{domain}"
        tagloom(f"load {corpus}")
        for encoder in encoders:
            tagloom(f"train m {corpus} --encoder {encoder}")
            scaled, exact = (tagloom(f"plot calibration m --on {corpus} {flag}") for flag in ("", "--calibrated=false"))
            f1 = 100 * tagloom(f"eval m {corpus}").number("f1")
            errors = [f"{outcome.number('ece'):.3f}" for outcome in (scaled, exact)]
            row([domain, encoder, f"{f1:.1f}", f"{scaled.number('temperature'):.2f}", *errors])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["stopping", "calibration"])
    parser.add_argument("--encoders", nargs="+", default=["none", "distilbert/distilroberta-base"])
    parser.add_argument("--seeds", type=int, default=10, help="for stopping")
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings")
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        if args.part == "stopping":
            stopping(tagloom, args.encoders, args.seeds)
        else:
            calibration(tagloom, args.encoders)


if __name__ == "__main__":
    main()
