"""Prints the tables of docs/general.md: how the ready-made model scores, redacts, and serves as a starting point."""

import argparse
import random
import re
from pathlib import Path
from statistics import mean

from harness import Tagloom, built, header, row
from perturb import VARIANTS
from redaction import hidden_and_kept, notes_of

DOCUMENT = "-DOCSTART-"
WITH_TEST_SPLITS = ["crossner-ai", "crossner-literature", "crossner-music", "crossner-politics", "crossner-science", "wnut17", "btc"]


def columns_of(tagloom: Tagloom, split: str) -> str:
    """Returns a split of a corpus of the catalogue, such as wnut17:dev, in the CoNLL format."""
    path = tagloom.folder / "exported.conll"
    tagloom(f"load {split.partition(':')[0]}")
    tagloom(f"export {split} --out", path)
    return path.read_text()


def store(tagloom: Tagloom, name: str, split: str, tagset: str, columns: str) -> str:
    path = tagloom.folder / f"{name}-{split}.conll"
    path.write_text(columns)
    tagloom(f"load {name} --split {split} --tagset {tagset}", path)
    return name


def without_handles(columns: str) -> str:
    """Removes the labels of each "@" and the handle after it, as the training of general does."""
    lines, dropping = columns.split("\n"), False
    for i, line in enumerate(lines):
        word, _, label = line.partition("\t")
        if not label.startswith("I-"):
            dropping = label.startswith("B-") and (word.startswith("@") or lines[i - 1].startswith("@\t"))
        if dropping:
            lines[i] = word + "\tO"
    return "\n".join(lines)


def f1(tagloom: Tagloom, model: str, corpus: str, flags: str = "") -> float:
    return 100 * tagloom(f"eval {model} {corpus} {flags}").number("f1")


def unseen(tagloom: Tagloom, _: argparse.Namespace) -> None:
    """Scores it beside a much used tagger, on two corpora that neither was trained on."""
    tagloom("import bert dslim/bert-base-NER --hierarchy general")
    header(["Corpus", "general", "dslim/bert-base-NER", "general, in lower case"])
    for corpus in "uner-en-ewt", "uner-en-pud":
        lowered = re.sub(rf"(?m)^(?!{DOCUMENT})\S+", lambda word: word.group().lower(), columns_of(tagloom, f"{corpus}:test"))
        store(tagloom, "lowered", "test", corpus, lowered)
        row([corpus, *(f"{f1(tagloom, *pair):.1f}" for pair in [("general", corpus), ("bert", corpus), ("general", "lowered")])])


def precision(tagloom: Tagloom, _: argparse.Namespace) -> None:
    """Scores it with the encoder in int8, and in float32 as on a processor that has no int8 kernels."""
    tagloom("load uner-en-pud")
    header(["Precision", "F1 on uner-en-pud"])
    for kind in "int8", "float32":
        row([kind, f"{f1(tagloom, 'general', 'uner-en-pud', f'--precision {kind}'):.1f}"])


def alone(tagloom: Tagloom, _: argparse.Namespace) -> None:
    """Scores it on each of its corpora, beside the default model of the same text of that corpus alone."""
    header(["Corpus", "general", "That corpus alone"])
    for corpus in [*WITH_TEST_SPLITS, "wikigold"]:
        text, test = columns_of(tagloom, f"{corpus}:train"), corpus
        if corpus in WITH_TEST_SPLITS:
            text += "\n" + columns_of(tagloom, f"{corpus}:dev")
        else:  # both trainings hold out every tenth document
            test = store(tagloom, "held-out", "test", corpus, "".join(DOCUMENT + d for d in text.split(DOCUMENT)[1:][9::10]))
        if corpus == "btc":
            text, test = (
                without_handles(text),
                store(tagloom, "no-handles", "test", corpus, without_handles(columns_of(tagloom, "btc:test"))),
            )
        tagloom(f"train alone {store(tagloom, 'text', 'train', corpus, text)} --hierarchy general --encoder english")
        row([corpus, *(f"{f1(tagloom, model, test):.1f}" for model in ["general", "alone"])])


def redaction(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Redacts the e-mails, blogs and reviews of EWT with no flag, and scores the output as redaction.py does."""

    def redact(texts: Path, out: Path) -> None:
        tagloom("tag general --redact --read-as text --file", texts, "--out", out)

    clean = notes_of(tagloom, "uner-en-ewt", args.split)
    header(["Text", "Words of names hidden", "Ordinary words kept"])
    for variant in "clean", "lower", "capitals":
        row(
            [variant, *hidden_and_kept([VARIANTS[variant](note) for note in clean], tagloom.folder / f"ewt-{args.split}-{variant}", redact)]
        )


def few(tagloom: Tagloom, args: argparse.Namespace) -> None:
    """Trains on 50 random sentences of a corpus that it never saw, starting from it and from the bare encoder."""
    starts = ["--from general", "--encoder english --hierarchy general"]
    header(["Corpus", *(f"`{start}`" for start in starts)])
    for corpus, pool in ("uner-en-ewt", "dev"), ("uner-en-pud", "test"), ("sec-filings", "train"):
        sentences = [s for s in columns_of(tagloom, f"{corpus}:{pool}").split("\n\n") if s.strip() and DOCUMENT not in s]
        scores: dict[str, list[float]] = {start: [] for start in starts}
        for seed in range(args.seeds):
            drawn = random.Random(seed).sample(sentences, len(sentences))
            store(tagloom, "few", "train", corpus, "\n\n".join(drawn[:50]))
            test = store(tagloom, "rest", "test", corpus, "\n\n".join(drawn[50:])) if pool == "test" else corpus
            for start in starts:
                tagloom(f"train tuned few {start} --seed {seed}")
                scores[start].append(f1(tagloom, "tuned", test))
        row([corpus, *(f"{mean(some):.1f} ({min(some):.1f} to {max(some):.1f})" for some in scores.values())])


def main() -> None:
    tables = {table.__name__: table for table in [unseen, precision, alone, redaction, few]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", choices=list(tables), help="all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings and the encoder's states")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="of EWT, for redaction")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        for name in args.tables or tables:
            tables[name](tagloom, args)


if __name__ == "__main__":
    main()
