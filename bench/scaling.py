"""Measures how tagloom's speed and memory change with threads, tags, context, vectors and the size of the text.

The corpora are generated, so this says nothing of accuracy. Run it on a machine that is doing nothing else.
"""

import argparse
import random
import string
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import Tagloom, built, header, peak_gflops, processor, row, spread


def lexicon(size: int) -> list[str]:
    rng = random.Random(0)
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(size)]


def generate(path: Path, tokens: int, labels: list[str], seed: int = 0) -> Path:
    """Writes documents of 20 sentences, in which words follow Zipf's law and one in eight starts an entity."""
    rng, words = random.Random(seed), lexicon(50_000)
    ranks = iter(rng.choices(range(len(words)), [1 / (rank + 1) for rank in range(len(words))], k=tokens + 100))
    with path.open("w") as out:
        sentence = 0
        while tokens > 0:
            out.write("" if sentence % 20 else "-DOCSTART-\tO\n\n")
            length, sentence = rng.randint(5, 35), sentence + 1
            for _ in range(length):
                rank = next(ranks)
                out.write(f"{words[rank]}\t{'O' if rank % 8 != 7 else 'B-' + labels[rank // 8 % len(labels)]}\n")
            out.write("\n")
            tokens -= length
    return path


def load(tagloom: Tagloom, name: str, tokens: int, labels: list[str], seed: int = 0) -> None:
    tagloom(f"load {name}", generate(tagloom.folder / f"{name}.conll", tokens, labels, seed))


def speed(tagloom: Tagloom, arguments: str) -> float:
    rate = tagloom(f"train timed {arguments} --epochs 1 --model hier").number("tokens_per_second")
    tagloom("remove timed")
    assert rate > 0, "the workspace remembered the training"
    return rate


def report(what: str, unit: str, pairs: list[tuple[float, float]]) -> None:
    """Takes the ratio within each round, since a shared machine's speed drifts between them."""
    a, b = median(a for a, _ in pairs), median(b for _, b in pairs)
    ratios = [a / b for a, b in pairs]
    row([what, f"{a:,.0f} / {b:,.0f} {unit}", *spread(ratios)])


def compare(what: str, unit: str, rounds: int, first: Callable[[], float], second: Callable[[], float]) -> None:
    report(what, unit, [(first(), second()) for _ in range(rounds)])


def training(tagloom: Tagloom, rounds: int) -> None:
    tags = [f"T{i}" for i in range(57)]
    for i in range(3):  # three corpora, each with a third of the tags, so that O hides the rest
        load(tagloom, f"many{i}", 20_000, tags[i::3], i)
        load(tagloom, f"few{i}", 20_000, tags[i : i + 2], i)
    few, many = "few0 few1 few2", "many0 many1 many2"
    states = [tagloom(f"train m {corpora} --model hier --epochs 1 --seed 1").number("states") for corpora in (many, few)]
    usual = lambda: speed(tagloom, f"{few} --threads 2")  # noqa: E731
    compare("Training, two threads / one", "tokens/s", rounds, usual, lambda: speed(tagloom, f"{few} --threads 1"))
    compare("The kernel alone, two threads / one", "GFLOP/s", rounds, lambda: peak_gflops(2, {}), lambda: peak_gflops(1, {}))
    what = f"Hier, 57 tags ({states[0]:.0f} states) / 4 tags ({states[1]:.0f} states)"
    compare(what, "tokens/s", rounds, lambda: speed(tagloom, f"{many} --threads 2"), usual)
    compare("Context, document / sentence", "tokens/s", rounds, lambda: speed(tagloom, f"{few} --threads 2 --context document"), usual)


def cold_start(tagloom: Tagloom) -> None:
    rng, path = random.Random(0), tagloom.folder / "vectors.txt"
    rows = [" ".join(f"{rng.gauss(0, 0.5):.4f}" for _ in range(100)) for _ in range(1000)]
    words = list(dict.fromkeys(lexicon(600_000)))[:400_000]
    with path.open("w") as out:
        out.writelines(f"{word} {rows[i % len(rows)]}\n" for i, word in enumerate(words))
    tagloom("train vectored few0 few1 few2 --model hier --epochs 1 --vectors", path)

    def milliseconds(line: str) -> Callable[[], float]:
        return lambda: 1000 * tagloom(line).seconds

    for model, what in ("m", "learnt vectors"), ("vectored", f"{len(words):,} pretrained vectors"):
        compare(
            f"`tag` one sentence, {what} / `help`", "ms", 31, milliseconds(f"tag {model} Ilsa Varn flew to Oslo."), milliseconds("help")
        )


def size(tagloom: Tagloom) -> None:
    load(tagloom, "large", 1_000_000, ["A", "B", "C", "D"])
    texts = [generate(tagloom.folder / f"text{tokens}.conll", tokens, ["A"]) for tokens in (5_000_000, 500_000)]
    runs = [[tagloom("tag m --file", text, "--out", tagloom.folder / "tagged.conll") for text in texts] for _ in range(5)]
    report("`tag --file`, 5 million tokens / half a million: time", "ms", [(1000 * a.seconds, 1000 * b.seconds) for a, b in runs])
    report("The same: peak memory", "MiB", [(a.peak_mib, b.peak_mib) for a, b in runs])
    row(["Training on a million tokens: peak memory", f"{tagloom('train big large --epochs 2 --model hier').peak_mib:,.0f} MiB", "", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    with built() as tagloom:
        print(processor())
        header(["what", "measured", "ratio", "by round"])
        training(tagloom, args.rounds)
        cold_start(tagloom)
        size(tagloom)


if __name__ == "__main__":
    main()
