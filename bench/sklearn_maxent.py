"""The MaxEnt peer: Persson's tagger and cross-validation in scikit-learn, without gazetteers.

    python sklearn_maxent.py FILE.conllu

FILE has `name=` tags in MISC and `# newdoc id = DOMAIN-...` lines. It prints strict and fuzzy
F1 for in-domain and mixed training, summed over domains and ten folds, and the seconds spent fitting.
"""

import collections
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

type Span = tuple[int, int, str]


class Sentence(NamedTuple):
    words: Sequence[str]
    pos: Sequence[str]
    labels: Sequence[str]


class Figures(NamedTuple):
    strict: float
    fuzzy: float
    seconds: float  # of fitting


def read(path: Path) -> dict[str, list[Sentence]]:
    documents: dict[str, list[Sentence]] = collections.defaultdict(list)
    rows: list[tuple[str, str, str]] = []
    name = ""
    for line in [*path.read_text(encoding="utf-8").split("\n"), ""]:
        cells = line.split("\t")
        if line.startswith("# newdoc id"):
            name = line.split("=")[1].strip()
        elif cells[0].isdigit():
            rows.append((cells[1], cells[3], cells[9].split("name=")[1].split("|")[0]))
        elif rows and not line.strip():
            words, pos, tags = zip(*rows, strict=True)
            documents[name].append(Sentence(words, pos, bilou(tags)))
            rows = []
    return documents


def bilou(tags: Sequence[str]) -> list[str]:
    ends = [not after.startswith("I") for after in (*tags[1:], "O")]
    return [{"B": "U", "I": "L", "O": "O"}[t[0]] + t[1:] if end else t for t, end in zip(tags, ends, strict=True)]


def spans(labels: Sequence[str]) -> list[Span]:
    found: list[Span] = []
    for i, label in enumerate(labels):
        if label[0] in "IL" and i and labels[i - 1] in ("B" + label[1:], "I" + label[1:]):
            found[-1] = (found[-1][0], i + 1, label[2:])
        elif label != "O":
            found.append((i, i + 1, label[2:]))
    return found


def shape(words: Sequence[str], i: int) -> str:
    if i < 0:
        return "start"
    word = words[i]
    if word == word.lower():
        return "xxx"
    if len(word) > 1 and word == word.upper():
        return "XXX"
    if word != word.capitalize():
        return "other"
    return ". Xxx" if i == 0 else "- Xxx" if words[i - 1] in "-–—" else "Xxx"


def features(words: Sequence[str], pos: Sequence[str], i: int) -> dict[str, str]:
    w, p = ("", *words, ""), ("", *pos, "")
    return {
        "word": w[i + 1],
        "before": w[i] + " " + w[i + 1],
        "after": w[i + 1] + " " + w[i + 2],
        "pos": p[i + 1],
        "around": p[i] + " " + p[i + 2],
        "shape": shape(words, i),
        "shape before": shape(words, i - 1),
    }


def fit(sentences: Sequence[Sentence]) -> tuple[DictVectorizer, LogisticRegression, float]:
    table = DictVectorizer()
    x = table.fit_transform({**features(w, p, i), "label": y[i - 1] if i else "O"} for w, p, y in sentences for i in range(len(w)))
    x.indices, x.indptr = x.indices.astype("int32"), x.indptr.astype("int32")
    start = time.perf_counter()
    model = LogisticRegression().fit(x, [label for _, _, y in sentences for label in y])
    return table, model, time.perf_counter() - start


def tag(table: DictVectorizer, model: LogisticRegression, words: Sequence[str], pos: Sequence[str]) -> list[str]:
    labels = ["O"]
    for scores in model.decision_function(table.transform([features(words, pos, i) for i in range(len(words))])):
        column = table.vocabulary_.get("label=" + labels[-1])
        labels.append(model.classes_[(scores + (0 if column is None else model.coef_[:, column])).argmax()])
    return labels[1:]


def count(gold: Sequence[Span], predicted: Sequence[Span]) -> collections.Counter[str]:
    left = list(gold)
    for start, end, kind in predicted:
        match = next((g for g in left if g[2] == kind and g[0] < end and start < g[1]), None)
        if match:
            left.remove(match)
    return collections.Counter(strict=sum(p in gold for p in predicted), fuzzy=len(gold) - len(left), spans=len(gold) + len(predicted))


def cross_validate(documents: dict[str, list[Sentence]], mixed: bool) -> Figures:
    domains = collections.defaultdict(list)
    for name in sorted(documents):
        domains[name.split("-")[0]].append(name)
    total: collections.Counter[str] = collections.Counter()
    seconds = 0.0
    for names in domains.values():
        for held in filter(None, (names[k::10] for k in range(10))):
            table, model, took = fit([s for n in (documents if mixed else names) if n not in held for s in documents[n]])
            seconds += took
            for w, p, y in (s for n in held for s in documents[n]):
                total += count(spans(y), spans(tag(table, model, w, p)))
    return Figures(2 * total["strict"] / total["spans"], 2 * total["fuzzy"] / total["spans"], seconds)


def main() -> None:
    documents = read(Path(sys.argv[1]))
    for mixed in (False, True):
        strict, fuzzy, seconds = cross_validate(documents, mixed)
        print(f"{'mixed' if mixed else 'in-domain'}: strict {strict:.3f}, fuzzy {fuzzy:.3f}, fitting {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
