"""Measures quick training and what-ifs: their speed against an earlier build, and how far their verdicts can be trusted."""

import argparse
from math import sqrt
from pathlib import Path
from statistics import mean, variance

from harness import Outcome, Tagloom, built, header, processor, row, spread

ENCODER = "--encoder distilbert/distilroberta-base"

# Each pair has its hierarchy, and a link that changes what training sees.
PAIRS = {
    "crossner": ("crossner-politics", "crossner-science", "general", "unlink politician Person"),
    "biomedical": ("bc5cdr", "bionlp13cg", "biomedical", "unlink Cancer Disease"),
}

# The changes to a model of a fine corpus and a coarse one whose verdicts are checked.
CHANGES = [
    "unlink researcher scientist",
    "unlink university Organization",
    "link conference Organization",
    "with crossner-literature",
    "without wiki",
    "without researcher in crossner-ai",
    "--model mtl",
    "--hidden 16",
    "--lr 0.0005",
    "--epochs 4",
]


def text(outcome: Outcome, key: str) -> str:
    assert isinstance(outcome.value, dict)
    return str(outcome.value[key])


def speed(ours: Tagloom, earlier: Tagloom, pair: str, seeds: int) -> None:
    """Both builds train on cached states, in turn. F1 is the mean over the two test splits."""
    first, second, hierarchy, link = PAIRS[pair]
    train = f"train m {first} {second} --hierarchy {hierarchy} {ENCODER}"
    for tagloom in ours, earlier:
        for corpus in first, second:
            tagloom(f"load {corpus}")
        tagloom(f"{train} --epochs 1 --hidden 4")
        tagloom("remove m")
    rounds = []
    for seed in range(seeds):
        old, new = earlier(f"{train} --model hier+ --seed {seed}"), ours(f"{train} --seed {seed}")
        asked, again = ours(f"whatif m {link}"), ours(f"whatif m {link}")
        assert asked.number("trainings") == 1 and again.number("trainings") == 0
        f1 = [mean(100 * side(f"eval m {c}").number("f1") for c in (first, second)) for side in (earlier, ours)]
        rounds.append(([old, new, asked, again], [*f1, None, None]))
        print(f"seed {seed}: {old.seconds:.1f}, {new.seconds:.1f} and {asked.seconds:.1f} s; F1 {f1[0]:.2f} and {f1[1]:.2f}", flush=True)
    header([f"{first} + {second}", "Seconds", "Times as quick", "By seed", "Peak MiB", "F1"])
    for i, name in enumerate(["the earlier build's hier+", "train", "whatif", "the same whatif again"]):
        seconds = mean(runs[i].seconds for runs, _ in rounds)
        ratios = [runs[0].seconds / runs[i].seconds for runs, _ in rounds]
        scores = [score for _, both in rounds if (score := both[i]) is not None]
        peak = max(runs[i].peak_mib for runs, _ in rounds)
        row([name, f"{seconds:.1f}", *spread(ratios), f"{peak:.0f}", f"{mean(scores):.1f}" if scores else ""])


def prepare(tagloom: Tagloom, encoder: str) -> str:
    """Returns the command that trains a model of CrossNER's AI and part of WikiGold."""
    for corpus in "crossner-ai", "crossner-literature", "wikigold":
        tagloom(f"load {corpus}")
    tagloom("derive wiki wikigold --sample 0.3 --resplit 50,50,0")
    return f"train m crossner-ai wiki --hierarchy general {encoder}"


def honest(tagloom: Tagloom, encoder: str, count: int) -> None:
    """Each what-if compares one seed with the next, so no seed is the baseline of them all."""
    train, claims, anywhere = prepare(tagloom, encoder), 0, 0
    tagloom(f"{train} --seed 0")
    for seed in range(1, count + 1):
        answer = tagloom(f"whatif m --seed {seed} --keep m")
        assert isinstance(answer.value, dict) and isinstance(results := answer.value["results"], list)
        claims += text(answer, "verdict") in ("helps", "hurts")
        anywhere += any(isinstance(r, dict) and r["verdict"] in ("helps", "hurts") for r in results)
    print(f"Of {count} what-ifs that change only the seed, {claims} claim an effect, and {anywhere} on one of the corpora.")


def useful(tagloom: Tagloom, encoder: str) -> None:
    """The reference is Welch's t-test at 5% between five stored seeds on each side, which shares no code with whatif's interval."""
    train, agreed = prepare(tagloom, encoder), 0

    def five(change: str | None) -> list[float]:
        scores = []
        for seed in range(1, 6):
            tagloom(f"{train} --seed {seed}")
            if change:
                tagloom(f"whatif m {change} --keep v")
            scores.append(100 * tagloom(f"eval {'v' if change else 'm'} crossner-ai:dev").number("f1"))
        return scores

    before = five(None)
    header(["Change", "whatif", "Its interval", "Five seeds", "Their difference"])
    for change in CHANGES:
        tagloom(f"{train} --seed 0")
        answer, after = tagloom(f"whatif m {change} --on crossner-ai"), five(change)
        difference, reach = mean(after) - mean(before), 2.31 * sqrt((variance(before) + variance(after)) / 5)
        reference = "noise" if abs(difference) <= reach else "helps" if difference > 0 else "hurts"
        verdict = text(answer, "verdict").replace("unchanged", "noise")
        agreed += verdict == reference
        interval = " to ".join(f"{100 * answer.number('interval', end):+.1f}" for end in ("low", "high"))
        row([f"`{change}`", verdict, interval, reference, f"{difference:+.1f} ± {reach:.1f}"])
    print(f"{agreed} of {len(CHANGES)} agree.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "honest", "useful"])
    parser.add_argument("--earlier", type=Path, help="for speed: the program to compare with")
    parser.add_argument("--pair", choices=PAIRS, default="crossner")
    parser.add_argument("--seeds", type=int, default=3, help="for speed")
    parser.add_argument("--count", type=int, default=40, help="for honest")
    parser.add_argument("--no-encoder", action="store_true", help="for honest and useful")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the cached states")
    args = parser.parse_args()
    encoder = "" if args.no_encoder else ENCODER
    print(processor())
    with built(args.keep) as tagloom:
        if args.part == "speed":
            speed(tagloom, Tagloom(args.earlier, tagloom.folder / "earlier", replaces=False), args.pair, args.seeds)
        elif args.part == "honest":
            honest(tagloom, encoder, args.count)
        else:
            useful(tagloom, encoder)


if __name__ == "__main__":
    main()
