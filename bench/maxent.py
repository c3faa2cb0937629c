"""Runs Persson's cross-validation with tagloom and with scikit-learn in turn, and prints their F1 and fitting times.

Each fits one model at a time, on one thread. tagloom's time includes finding the features, and scikit-learn's does not.
Run it with a Python that has scikit-learn, on a machine that is doing nothing else.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from harness import ROOT, Outcome, built, header, processor, row

SIDES = {"in-domain": "in_domain", "mixed": "mixed"}  # as the peer and as tagloom name them
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "GOMAXPROCS"], "1")


class Figures(NamedTuple):
    strict: float
    fuzzy: float
    seconds: float  # of fitting, over all domains and folds

    def cells(self) -> list[str]:
        return [f"{100 * self.strict:.1f}", f"{100 * self.fuzzy:.1f}", f"{self.seconds:.1f}"]


def peer(file: Path) -> dict[str, Figures]:
    args = [sys.executable, str(ROOT / "bench/sklearn_maxent.py"), str(file)]
    out = subprocess.run(args, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD).stdout
    lines = re.findall(r"(\S+): strict (\S+), fuzzy (\S+), fitting (\S+) s", out)
    return {side: Figures(*map(float, figures)) for side, *figures in lines}


def figures(run: Outcome, side: str) -> Figures:
    assert isinstance(run.value, dict) and isinstance(results := run.value["results"], list)
    (seconds,) = (r["seconds"] for r in results if isinstance(r, dict) and r["test"] == "all domains" and r["side"] == side)
    assert isinstance(seconds, int | float)
    return Figures(run.number("total", "strict", side), run.number("total", "fuzzy", side), seconds)


def ours(file: Path) -> dict[str, Figures]:
    with built() as tagloom:
        tagloom.env = ONE_THREAD
        tagloom("load corpus", file)
        run = tagloom("experiment domains run corpus --threads 1")
    return {side: figures(run, key) for side, key in SIDES.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="CoNLL-U, with name= tags in MISC and document ids that start with DOMAIN-")
    file = parser.parse_args().file.resolve()
    print(f"{file.name}, without gazetteers; {processor()}")
    header(["training", "tagger", "strict F1", "fuzzy F1", "fitting, s", "times as fast"])
    we, they = ours(file), peer(file)
    for side in SIDES:
        row([side, "scikit-learn", *they[side].cells(), ""])
        row([side, "tagloom", *we[side].cells(), f"{they[side].seconds / we[side].seconds:.1f}"])


if __name__ == "__main__":
    main()
