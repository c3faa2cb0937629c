"""Prints the tables of docs/redaction.md: what redaction leaves, how it compares with Presidio, and what it costs."""

import argparse
import csv
import difflib
import itertools
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from harness import ROOT, Outcome, Tagloom, built, header, row
from perturb import VARIANTS, Note, read_notes, write_notes


def notes_of(tagloom: Tagloom, corpus: str, split: str) -> list[Note]:
    path = tagloom.folder / f"{corpus}-{split}.jsonl"
    tagloom(f"load {corpus}")
    tagloom(f"export {corpus}:{split} --out", path)
    return read_notes(path)


def train_on_meddocan(tagloom: Tagloom, encoder: str) -> str:
    tagloom("load meddocan")
    tagloom(f"train meddocan-{encoder} meddocan --hierarchy meddocan --encoder {encoder}")
    return f"meddocan-{encoder}"


def exposure(left: Outcome) -> list[str]:
    shares = [("exposed", "entities"), ("clean_documents", "documents")]
    return [f"{100 * left.number(key):.2f}" for key in ["recall", "precision"]] + [
        f"{left.number(part)} of {left.number(whole):,}" for part, whole in shares
    ]


def meddocan(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Scores the default model, with and without an encoder, on the notes as they are and as people save them."""
    notes = notes_of(tagloom, "meddocan", args.split)
    for variant, change in VARIANTS.items():
        write_notes([change(note) for note in notes], tagloom.folder / f"{variant}.jsonl")
        tagloom(f"load {variant} --split test --tagset meddocan", tagloom.folder / f"{variant}.jsonl")
    header(["Encoder", "Notes", "Recall", "Precision", "Entities exposed", "Documents with none"])
    for encoder in args.encoders:
        model = train_on_meddocan(tagloom, encoder)
        for variant in VARIANTS:
            row([encoder, variant, *exposure(tagloom(f"eval {model} {variant} --redact"))])


def recall(tagloom: Tagloom, args: argparse.Namespace) -> None:
    model = train_on_meddocan(tagloom, "none")
    header(["Flag", "Threshold", "Recall", "Precision", "Entities exposed", "Documents with none"])
    for wanted in [0.99, 0.999]:
        left = tagloom(f"eval {model} meddocan:{args.split} --redact --recall {wanted}")
        row([f"`--recall {wanted}`", f"{left.number('threshold', 'marginal'):.2g}", *exposure(left)])


def words_left(note: Note, redacted: str) -> Counter[tuple[str, bool]]:
    """Counts the words of names, and the ordinary words, by whether a tool's output still has them.

    An ordinary word is letters alone between spaces or punctuation, in no entity. So nationalities and months count, and addresses do not.
    """
    counts: Counter[tuple[str, bool]] = Counter()
    at = 0
    for line, output in zip(note.text.split("\n"), redacted.split("\n"), strict=True):
        words = list(re.finditer(r"\w+", line))
        alone = {m.start(1) for m in re.finditer(r"(?<!\S)[^\w\s]*([^\W\d_]+)[^\w\s]*(?!\S)", line)}
        matcher = difflib.SequenceMatcher(None, [w.group() for w in words], re.findall(r"\[[\w ]+\]|\w+", output), autojunk=False)
        visible = {first + i for first, _, size in matcher.get_matching_blocks() for i in range(size)}
        for i, word in enumerate(words):
            labels = [label for start, end, label in note.entities if start < at + word.end() and at + word.start() < end]
            if "PER" in labels or not labels and word.start() in alone:
                counts["name" if labels else "ordinary", i in visible] += 1
        at += len(line) + 1
    return counts


def hidden_and_kept(notes: list[Note], texts: Path, redact: Callable[[Path, Path], object]) -> list[str]:
    """Has a tool redact the notes as a folder of files. Returns the percentages of names' words hidden and of ordinary words kept."""
    out = texts.with_name(texts.name + "-redacted")
    texts.mkdir(exist_ok=True)
    for i, note in enumerate(notes):
        (texts / f"{i}.txt").write_text(note.text)
    redact(texts, out)
    counts = sum((words_left(note, (out / f"{i}.txt").read_text()) for i, note in enumerate(notes)), Counter[tuple[str, bool]]())
    shares = [counts[kind, left] / (counts[kind, True] + counts[kind, False]) for kind, left in [("name", False), ("ordinary", True)]]
    return [f"{100 * share:.1f}" for share in shares]


def presidio(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Redacts real e-mails, blogs and reviews with an imported tagger and with Presidio, and scores both outputs alike."""
    clean = notes_of(tagloom, "uner-en-ewt", args.split)
    tagloom("import bert dslim/bert-base-NER")
    tools: dict[str, Callable[[Path, Path], object]] = {
        "tagloom with dslim/bert-base-NER": lambda texts, out: tagloom("tag bert --redact --read-as text --file", texts, "--out", out),
        "Presidio": lambda texts, out: subprocess.run([args.presidio, ROOT / "bench/presidio_peer.py", texts, out], check=True),
    }
    header(["Tool", "Text", "Words of names hidden", "Ordinary words kept"])
    for (tool, redact), variant in itertools.product(tools.items(), ["clean", "lower", "capitals"]):
        texts = tagloom.folder / f"ewt-{args.split}-{variant}-{tool[:7]}"
        row([tool, variant, *hidden_and_kept([VARIANTS[variant](note) for note in clean], texts, redact)])


def recase(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Measures what training on recased sentences costs on clean text, and what it gains in lower case."""
    header(["Encoder", "Corpus", "F1 without", "F1 with", "In lower case, without", "with"])
    for encoder, domain in itertools.product(["none", "distilbert/distilroberta-base"], ["literature", "music", "politics", "science"]):
        corpus, path = f"crossner-{domain}", tagloom.folder / "lowered.jsonl"
        write_notes([VARIANTS["lower"](note) for note in notes_of(tagloom, corpus, args.split)], path)
        tagloom(f"load lowered --split test --tagset {corpus}", path)
        scores: dict[tuple[str, str], list[float]] = {}
        for switch, seed in itertools.product(["false", "true"], range(args.seeds)):
            tagloom(f"train m {corpus} --hierarchy general --encoder {encoder} --recase={switch} --seed {seed}")
            for on in [f"{corpus}:{args.split}", "lowered"]:
                scores.setdefault((on, switch), []).append(100 * tagloom(f"eval m {on}").number("f1"))
        row([encoder, domain, *(f"{mean(scores[key]):.1f}" for key in sorted(scores))])


def speed(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Times tagging and redaction of the same notes, as one long text and as a table with a note in each row."""
    model, notes = train_on_meddocan(tagloom, "none"), notes_of(tagloom, "meddocan", "train")
    tokens = sum(len(re.findall(r"\w+|\S", note.text)) for note in notes)
    header(["File", "Tokens", "Tagging, seconds", "Redaction, seconds", "Ratio", "Peak MiB of each"])
    for kind, millions in itertools.product(["txt", "csv"], [1, 10]):
        texts = [note.text for note in itertools.islice(itertools.cycle(notes), round(millions * 1e6 * len(notes) / tokens))]
        path, flags = tagloom.folder / f"long.{kind}", "--column notes" if kind == "csv" else ""
        with path.open("w", newline="") as out:
            if kind == "csv":
                csv.writer(out).writerows([("id", "ward", "notes"), *((i % 1000, "ICU", text) for i, text in enumerate(texts))])
            else:
                out.writelines(text + "\n\n" for text in texts)
        tagged = tagloom(f"tag {model} {flags} --file", path, "--out", tagloom.folder / f"tagged.{kind.replace('txt', 'jsonl')}")
        hidden = tagloom(f"tag {model} {flags} --redact --file", path, "--out", tagloom.folder / f"hidden.{kind}")
        times = [f"{tagged.seconds:.1f}", f"{hidden.seconds:.1f}", f"{hidden.seconds / tagged.seconds:.2f}"]
        row([kind, f"{hidden.number('tokens'):,}", *times, f"{tagged.peak_mib:.0f}, {hidden.peak_mib:.0f}"])


def main() -> None:
    tables = {table.__name__: table for table in [meddocan, recall, presidio, recase, speed]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", choices=list(tables), help="all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--encoders", nargs="+", default=["none", "multilingual"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--presidio", default=sys.executable, help="a Python that has Presidio; see presidio_peer.py")
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        for name in args.tables or tables:
            tables[name](tagloom, args)


if __name__ == "__main__":
    main()
