"""Trains and tags with tagloom and with PyTorch in turn, on one column file, and prints the ratios.

Run it with a Python that has PyTorch, on a machine that is doing nothing else.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

from harness import ROOT, Tagloom, built, header, peak_gflops, processor, row

MFLOP = {"train": 2.7, "tag": 0.9}  # of one token
ONLY_AVX2 = {"TAGLOOM_SIMD": "avx2", "ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
PASSES = 3  # as the peer makes, of which it reports the quickest


def peer(file: Path, threads: int, env: dict[str, str]) -> dict[str, float]:
    """The faster of its two paths, for each stage."""
    args = [sys.executable, str(ROOT / "bench/torch_tagger.py"), str(file), "--threads", str(threads)]
    out = subprocess.run(args, check=True, capture_output=True, text=True, env=os.environ | env).stdout
    return {stage: max(float(rate) for rate in re.findall(rf"{stage} (\d+) tokens/s", out)) for stage in MFLOP}


def ours(tagloom: Tagloom, threads: int) -> dict[str, float]:
    """Each pass is a new process. Removing the model makes the workspace forget the training."""
    train, tag = [], []
    for _ in range(PASSES):
        train.append(tagloom(f"train m c --epochs 1 --threads {threads}").number("tokens_per_second"))
        tag.append(tagloom(f"eval m c:train --threads {threads}").number("tokens_per_second"))
        tagloom("remove m")
    return {"train": max(train), "tag": max(tag)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a token and its tag on each line, and blank lines between sentences")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    args = parser.parse_args()
    env = ONLY_AVX2 if args.avx2 else {}
    with built() as tagloom:
        tagloom.env = env
        tagloom("load c --split train", args.file)
        tagloom("load c --split dev", args.file)  # so that no tenth is held out; dev is not timed
        rounds = [
            (ours(tagloom, args.threads), peer(args.file, args.threads, env), peak_gflops(args.threads, env)) for _ in range(args.rounds)
        ]
        tagloom("train m c --epochs 1")
        cold = median(tagloom("tag m Ilsa Varn flew to Oslo.").seconds for _ in range(21))

    peak = max(gflops for _, _, gflops in rounds)
    print(f"{processor()}; {args.threads} threads{', AVX2 only' if args.avx2 else ''}; the kernel's peak is {peak:.0f} GFLOP/s")
    header(["tokens/s", "tagloom", "PyTorch", "ratio", "ratio in each round", "share of the peak"])
    for stage, mflop in MFLOP.items():
        we, they = median(a[stage] for a, _, _ in rounds), median(b[stage] for _, b, _ in rounds)
        each = ", ".join(f"{a[stage] / b[stage]:.1f}" for a, b, _ in rounds)
        row([stage, f"{we:,.0f}", f"{they:,.0f}", f"{we / they:.1f}", each, f"{we * mflop / 1000 / peak:.0%}"])
    print(f"\nCold start, from a new process to one tagged sentence: {1000 * cold:.0f} ms")


if __name__ == "__main__":
    main()
