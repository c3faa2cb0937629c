"""Trains and tags with tagloom and with PyTorch in turn, on two column files, and prints the ratios.

Run it with a Python that has PyTorch, on a machine that is doing nothing else.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from harness import ROOT, Tagloom, built, header, peak_gflops, processor, row, spread

MFLOP = {"train": 2.7, "train by wall time": 2.7, "tag": 0.9, "tag by wall time": 0.9}  # of one token
ONLY_AVX2 = {"TAGLOOM_SIMD": "avx2", "ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def peer(args: argparse.Namespace, env: dict[str, str]) -> dict[str, float]:
    """The faster of its two paths, for each stage."""
    line = [sys.executable, ROOT / "bench/torch_tagger.py", args.train, args.dev, f"--epochs={args.epochs}", f"--threads={args.threads}"]
    paths = json.loads(subprocess.run(line, check=True, capture_output=True, env=os.environ | env).stdout)
    return {stage: max(rates[stage] for rates in paths.values()) for stage in MFLOP}


def ours(tagloom: Tagloom, args: argparse.Namespace, tokens: float) -> dict[str, float]:
    """Wall time is that of a whole process. Removing the model makes the workspace forget the training."""
    train = tagloom(f"train m c --model hier --epochs {args.epochs} --threads {args.threads}")
    tag = tagloom(f"eval m c:train --threads {args.threads}")
    tagloom("remove m")
    return {
        "train": train.number("tokens_per_second"),
        "train by wall time": args.epochs * tokens / train.seconds,
        "tag": tag.number("tokens_per_second"),
        "tag by wall time": tokens / tag.seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="a token and its tag on each line, and blank lines between sentences")
    parser.add_argument("dev", type=Path, help="likewise; it is tagged after each epoch")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    args = parser.parse_args()
    env = ONLY_AVX2 if args.avx2 else {}
    with built() as tagloom:
        tagloom.env = env
        tagloom("load c --split train", args.train)
        tagloom("load c --split dev", args.dev)
        tokens = tagloom("stats c:train").number("tokens")
        rounds = [(ours(tagloom, args, tokens), peer(args, env), peak_gflops(args.threads, env)) for _ in range(args.rounds)]

    peak = max(gflops for _, _, gflops in rounds)
    print(f"{processor()}; {args.threads} threads{', AVX2 only' if args.avx2 else ''}; the peak is {peak:.0f} GFLOP/s")
    header(["tokens/s", "tagloom", "PyTorch", "ratio", "by round", "share of the peak"])
    for stage, mflop in MFLOP.items():
        we, they = median(a[stage] for a, _, _ in rounds), median(b[stage] for _, b, _ in rounds)
        ratios = [a[stage] / b[stage] for a, b, _ in rounds]
        row([stage, f"{we:,.0f}", f"{they:,.0f}", *spread(ratios), f"{we * mflop / 1000 / peak:.0%}"])


if __name__ == "__main__":
    main()
