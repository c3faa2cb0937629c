"""Measures the accuracy, speed and memory of pretrained encoders, on corpora from the catalogue. Name the parts to run.

Run it on a machine that is doing nothing else. The parts tune, tag and modern need a Python with the libraries of
transformers_peer.py.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from harness import ROOT, Outcome, Tagloom, built, header, load_crossner, processor, row, spread
from speed import ONLY_AVX2

DISTIL, TAGGER, MODERN = "distilbert/distilroberta-base", "dslim/bert-base-NER", "answerdotai/ModernBERT-base"
FAMILIES = ["google-bert/bert-base-cased", "distilbert/distilbert-base-uncased", "english", "multilingual", MODERN]


def peer(*args: str | Path) -> Outcome:
    line = [sys.executable, ROOT / "bench/transformers_peer.py", *args]
    return Outcome(json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1]), 0, 0)


def exported(tagloom: Tagloom, corpus: str) -> Path:
    path = tagloom.folder / f"{corpus.replace(':', '-')}.exported.conll"
    tagloom(f"export {corpus} --out", path)
    return path


def scores(tagloom: Tagloom, corpus: str, flags: str, seeds: int) -> None:
    trained, f1 = [], []
    for seed in range(seeds):
        trained.append(tagloom(f"train m {corpus} {flags} --recase=false --seed {seed}"))
        f1.append(100 * tagloom(f"eval m {corpus}").number("f1"))
    dev, each = mean(100 * one.number("dev_f1") for one in trained), ", ".join(f"{one:.1f}" for one in f1)
    row([corpus, flags, f"{dev:.1f}", f"{mean(f1):.1f}", each, f"{trained[0].seconds:.0f}"])


SCORES = ["corpus", "flags", "dev F1", "test F1", "each seed", "the first training, s"]


def frozen(tagloom: Tagloom, args: argparse.Namespace) -> None:
    header(SCORES)
    for corpus in "politics", "science", "wnut17":
        scores(tagloom, corpus, f"--encoder {args.encoder}", args.seeds)


def clinical(tagloom: Tagloom, args: argparse.Namespace) -> None:
    header(SCORES)
    for corpus, encoder in ("bc5cdr", "english"), ("meddocan", "multilingual"):
        tagloom(f"load {corpus}")
        scores(tagloom, corpus, f"--encoder {encoder} --model hier --patience 3", args.seeds)


def tune(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Our time is that of the whole process, with nothing cached. The peer's leaves out starting and loading."""
    header(["corpus", "who", "test F1", "s", "of the peer's time"])
    for corpus in args.corpora:
        files = exported(tagloom, f"{corpus}:test"), "--train", exported(tagloom, f"{corpus}:train")
        theirs = peer("tune", args.encoder, *files, f"--epochs={args.peer_epochs}")
        row([corpus, f"PyTorch, {args.peer_epochs} epochs", f"{100 * theirs.number('f1'):.1f}", f"{theirs.number('seconds'):.0f}", ""])
        for layers in "all", "2":
            tagloom("cache clear")
            seconds = tagloom(f"train m {corpus} --model hier --encoder {args.encoder} --tune {layers}").seconds
            f1 = tagloom(f"eval m {corpus}").number("f1")
            row([corpus, f"--tune {layers}", f"{100 * f1:.1f}", f"{seconds:.0f}", f"{seconds / theirs.number('seconds'):.2f}"])


def sample(tagloom: Tagloom, corpus: str, sentences: int) -> Path:
    """Loads the first sentences of a corpus as the corpus sample."""
    path = exported(tagloom, corpus)
    path.write_text("\n\n".join(path.read_text().split("\n\n")[:sentences]) + "\n")
    tagloom("load sample --split test", path)
    return path


def int8(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Each model is trained in float32, so that int8 is as unfamiliar to it as it can be."""
    tagloom("load few --split train", exported(tagloom, "crossner-politics:train"))
    sample(tagloom, "crossner-politics:dev", 300)
    header(["frozen encoder", "F1 in float32", "F1 in int8"])
    for encoder in args.families:
        tagloom(f"train m few --model hier --encoder {encoder} --precision float32")
        row([encoder, *(f"{100 * tagloom(f'eval m sample --precision {p}').number('f1'):.1f}" for p in ("float32", "int8"))])


def modern(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """The tagger is ModernBERT-base with a head that the peer trains on the training split of politics."""
    folder = tagloom.folder / "modern"
    peer("head", MODERN, "--train", exported(tagloom, "crossner-politics:train"), "--out", folder)
    race(tagloom, folder, sample(tagloom, "crossner-politics:dev", 120), args.rounds, onnx=False)


def tag(tagloom: Tagloom, args: argparse.Namespace) -> None:
    tagloom("load wikigold")
    race(tagloom, TAGGER, sample(tagloom, "wikigold", 200), args.rounds, onnx=not args.avx2)  # ONNX Runtime cannot be held to AVX2
    line = ["go", "test", "./nerlib/internal/transformer", "-run=^$", "-bench=Run/int8", "-count=3"]
    shares = re.findall(r"([\d.]+) %peak", subprocess.run(line, cwd=ROOT, check=True, capture_output=True, text=True).stdout)
    print(f"\nA model of that shape runs at {median(map(float, shares)):.0f}% of the int8 peak.")


def race(tagloom: Tagloom, tagger: str | Path, path: Path, times: int, onnx: bool) -> None:
    """Tags the corpus sample. Our speed counts reading the weights and subword tokenization, and the peers' do not."""
    tagloom("import theirs", tagger)
    rounds = [
        ({p: tagloom(f"eval theirs sample --precision {p}") for p in ("int8", "float32")}, peer("tag", tagger, path, *["--onnx"] * onnx))
        for _ in range(times)
    ]
    header(["engine", "F1", "words/s", "tagloom's int8 over it", "by round"])
    quickest = [ours["int8"].number("tokens_per_second") for ours, _ in rounds]

    def report(name: str, f1: float, rates: list[float]) -> None:
        row([name, f"{100 * f1:.1f}", f"{median(rates):,.0f}", *spread([a / b for a, b in zip(quickest, rates, strict=True)])])

    for name in "int8", "float32":
        report(f"tagloom, {name}", rounds[0][0][name].number("f1"), [ours[name].number("tokens_per_second") for ours, _ in rounds])
    for name in ["PyTorch", *["ONNX Runtime, int8"] * onnx]:
        report(name, rounds[0][1].number(name, "f1"), [theirs.number(name, "words_per_second") for _, theirs in rounds])


def cached(tagloom: Tagloom, args: argparse.Namespace) -> None:
    def seconds(flags: str, seed: int) -> float:
        return tagloom(f"train m politics science --hierarchy general --model hier --seed {100 + seed} {flags}").seconds

    encoded = f"--encoder {args.encoder} --patience 3"
    tagloom("cache clear")
    header(["Hier on politics and science", "s", "of the time with no encoder", "by seed"])
    row(["the first time", f"{seconds(encoded, -1):.1f}", "", ""])
    pairs = [(seconds(encoded, seed), seconds("--patience 8", seed)) for seed in range(args.seeds)]
    row(["with states cached", f"{median(a for a, _ in pairs):.1f}", *spread([a / b for a, b in pairs])])
    row(["with no encoder", f"{median(b for _, b in pairs):.1f}", "", ""])


def start(tagloom: Tagloom, _: argparse.Namespace) -> None:
    tagloom("derive little science --sample 0.02")
    header(["a new process tags one sentence", "s", "the slowest of 9", "MiB"])
    for encoder in "english", "multilingual":
        tagloom(f"train m little --epochs 1 --encoder {encoder}")
        runs = [tagloom("tag m Marie Curie taught at the University of Paris.") for _ in range(9)]
        seconds = [run.seconds for run in runs]
        row([encoder, f"{median(seconds):.2f}", f"{max(seconds):.2f}", f"{runs[-1].peak_mib:.0f}"])


def memory(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Only the size of the text matters, so its sentences are 20 words of politics, drawn at random."""
    words = [line.split("\t")[0] for line in exported(tagloom, "politics:train").read_text().splitlines() if "\t" in line]
    words, rng = [word for word in words if word.islower()], random.Random(0)

    def generate(tokens: int) -> Path:
        path = tagloom.folder / "generated.conll"
        path.write_text("".join("\tO\n".join(rng.choices(words, k=20)) + "\tB-A\n\n" for _ in range(tokens // 20)))
        return path

    header(["what", "peak MiB"])
    tagloom("load million", generate(1_000_000))
    row(["training on a million tokens, with english", f"{tagloom('train m million --epochs 1 --encoder english').peak_mib:.0f}"])
    tagloom(f"train m science --epochs 1 --encoder {args.encoder}")
    for tokens in 100_000, 1_000_000:
        tagged = tagloom("tag m --file", generate(tokens), "--out", tagloom.folder / "tagged.conll")
        row([f"tagging {tokens:,} tokens, with {args.encoder}", f"{tagged.peak_mib:.0f}"])


PARTS: dict[str, Callable[[Tagloom, argparse.Namespace], None]] = {
    part.__name__: part for part in (frozen, tune, tag, modern, int8, cached, start, memory, clinical)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--encoder", default=DISTIL, help="for frozen, tune, cached and memory")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--corpora", nargs="+", default=["politics"], choices=["politics", "science"], help="for tune")
    parser.add_argument("--peer-epochs", type=int, default=5)
    parser.add_argument("--families", nargs="+", default=FAMILIES, help="the encoders for int8")
    parser.add_argument("--rounds", type=int, default=3, help="for tag and modern")
    parser.add_argument("--avx2", action="store_true", help="hold tagloom and PyTorch to AVX2")
    args = parser.parse_args()
    os.environ.update(ONLY_AVX2 if args.avx2 else {})
    os.environ["GOMAXPROCS"] = "2"
    with built() as tagloom:
        print(processor())
        load_crossner(tagloom)
        tagloom("load wnut17")
        for part in args.parts:
            PARTS[part](tagloom, args)


if __name__ == "__main__":
    main()
