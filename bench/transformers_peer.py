"""Hugging Face's token classifier on the CPU, as its users run it. It prints one JSON object.

tune: fine-tunes MODEL on each word's first piece, with AdamW at 1e-4, a warm-up and a linear decay, in batches of 16
      sentences of like length. It holds out every tenth sentence to choose the epoch, and scores the test file.
head: trains only the classifier's head on the training file, and saves that tagger in the folder --out.
tag:  tags the test file with MODEL in PyTorch and, with --onnx, in ONNX Runtime with fused layers and int8 weights. Sentences are
      already cut into pieces and sorted by length, and each engine keeps the quicker of batches of 8 and of 32.
"""

import argparse
import copy
import json
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import torch
import transformers

type Sentence = list[tuple[str, str]]  # each word with its tag
type Engine = Callable[[dict[str, torch.Tensor]], torch.Tensor]

UNLABELLED = -100


@dataclass
class Batch:
    sentences: tuple[Sentence, ...]
    inputs: dict[str, torch.Tensor]
    firsts: list[dict[int, int]]  # for each sentence, the place of each word's first piece


def read(path: Path) -> list[Sentence]:
    blocks = [[line.split("\t") for line in block.split("\n") if "\t" in line] for block in path.read_text().split("\n\n")]
    return [[(cells[0], cells[-1]) for cells in block] for block in blocks if block]


def batches(sentences: list[Sentence], tokenizer: transformers.PreTrainedTokenizerBase, size: int) -> list[Batch]:
    def cut(group: tuple[Sentence, ...]) -> transformers.BatchEncoding:
        words = [[word for word, _ in sentence] for sentence in group]
        return tokenizer(words, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt")

    made = []
    for group in batched(sorted(sentences, key=lambda s: cut((s,))["input_ids"].numel()), size):
        pieces = cut(group)
        owners = [list(enumerate(pieces.word_ids(i))) for i in range(len(group))]
        firsts = [{word: at for at, word in reversed(owner) if word is not None} for owner in owners]
        made.append(Batch(group, {name: pieces[name] for name in ("input_ids", "attention_mask")}, firsts))
    return made


def entities(tags: list[str]) -> set[tuple[int, int, str]]:
    found: list[tuple[int, int, str]] = []
    for at, tag in enumerate(tags):
        if tag.startswith("I-") and found and found[-1][1:] == (at, tag[2:]):
            found[-1] = (found[-1][0], at + 1, tag[2:])
        elif tag != "O":
            found.append((at, at + 1, tag[2:]))
    return set(found)


def score(engine: Engine, work: list[Batch], labels: list[str]) -> dict[str, float]:
    start = time.perf_counter()
    with torch.inference_mode():
        outputs = [engine(batch.inputs) for batch in work]
    seconds, right, both, words = time.perf_counter() - start, 0, 0, 0
    for logits, batch in zip(outputs, work, strict=True):
        for best, first, sentence in zip(logits.argmax(-1).tolist(), batch.firsts, batch.sentences, strict=True):
            found = entities([labels[best[first[word]]] if word in first else "O" for word in range(len(sentence))])
            gold = entities([tag for _, tag in sentence])
            right, both, words = right + len(found & gold), both + len(found) + len(gold), words + len(sentence)
    return {"f1": 2 * right / max(1, both), "words_per_second": words / seconds}


def tune(args: argparse.Namespace, tokenizer: transformers.PreTrainedTokenizerBase) -> dict[str, float]:
    sentences = read(args.train)
    labels = sorted({tag for sentence in sentences for _, tag in sentence})
    model = transformers.AutoModelForTokenClassification.from_pretrained(args.model, num_labels=len(labels))
    start = time.perf_counter()
    work, dev = batches([s for i, s in enumerate(sentences) if i % 10 < 9], tokenizer, 16), batches(sentences[9::10], tokenizer, 32)
    adam, steps = torch.optim.AdamW(model.parameters(), 1e-4, fused=True), args.epochs * len(work)
    schedule, best, kept = transformers.get_linear_schedule_with_warmup(adam, steps // 10, steps), -1.0, None
    for _ in range(args.epochs):
        model.train()
        for batch in random.sample(work, len(work)):
            gold = torch.full_like(batch.inputs["input_ids"], UNLABELLED)
            for row, first, sentence in zip(gold, batch.firsts, batch.sentences, strict=True):
                row[list(first.values())] = torch.tensor([labels.index(sentence[word][1]) for word in first])
            model(**batch.inputs, labels=gold).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            adam.step()
            schedule.step()
            adam.zero_grad()
        model.eval()
        f1 = score(lambda inputs: model(**inputs).logits, dev, labels)["f1"]
        if f1 > best:
            best, kept = f1, copy.deepcopy(model.state_dict())
    seconds = time.perf_counter() - start
    model.load_state_dict(kept)
    return {"seconds": seconds} | score(lambda inputs: model(**inputs).logits, batches(read(args.test), tokenizer, 32), labels)


def head(args: argparse.Namespace, tokenizer: transformers.PreTrainedTokenizerBase) -> dict[str, float]:
    sentences = read(args.train)
    labels = sorted({tag for sentence in sentences for _, tag in sentence})
    model = transformers.AutoModelForTokenClassification.from_pretrained(args.model, id2label=dict(enumerate(labels))).eval()
    top = torch.nn.Sequential(getattr(model, "head", torch.nn.Identity()), model.classifier)
    states, gold = [], []
    with torch.no_grad():
        for batch in batches(sentences, tokenizer, 8):
            for row, first, sentence in zip(model.base_model(**batch.inputs)[0], batch.firsts, batch.sentences, strict=True):
                states.append(row[list(first.values())])
                gold += [labels.index(sentence[word][1]) for word in first]
    x, y, adam = torch.cat(states), torch.tensor(gold), torch.optim.Adam(top.parameters(), 1e-3)
    for rows in torch.randint(len(y), (400, 128)):
        adam.zero_grad()
        loss = torch.nn.functional.cross_entropy(top(x[rows]), y[rows])
        loss.backward()
        adam.step()
    model.save_pretrained(args.out)
    tokenizer.save_pretrained(args.out)
    return {"loss": loss.item()}


def onnx_int8(name: str, example: dict[str, torch.Tensor], threads: int) -> Engine:
    import onnxruntime  # after torch, or it would load an older libstdc++
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model = transformers.AutoModelForTokenClassification.from_pretrained(name, attn_implementation="eager").eval()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as folder:
        raw, fused, small = (f"{folder}/{stage}.onnx" for stage in ("raw", "fused", "int8"))
        axes = dict.fromkeys([*example, "logits"], {0: "batch", 1: "pieces"})
        names = {"input_names": list(example), "output_names": ["logits"], "dynamic_axes": axes}
        torch.onnx.export(model, tuple(example.values()), raw, dynamo=False, **names)
        optimize_model(raw, "bert", model.config.num_attention_heads, model.config.hidden_size, opt_level=0).save_model_to_file(fused)
        quantize_dynamic(fused, small, per_channel=True, reduce_range=True, extra_options={"DefaultTensorType": 1})
        session = onnxruntime.InferenceSession(small, options)
    types = {given.name: torch.int32 if "int32" in given.type else torch.int64 for given in session.get_inputs()}
    return lambda inputs: torch.from_numpy(session.run(None, {key: inputs[key].to(kind).numpy() for key, kind in types.items()})[0])


def tag(args: argparse.Namespace, tokenizer: transformers.PreTrainedTokenizerBase) -> dict[str, dict[str, float]]:
    model = transformers.AutoModelForTokenClassification.from_pretrained(args.model).eval()
    labels = [label for _, label in sorted(model.config.id2label.items())]
    works = [batches(read(args.test), tokenizer, size) for size in (8, 32)]
    engines: dict[str, Engine] = {"PyTorch": lambda inputs: model(**inputs).logits}
    if args.onnx:
        engines["ONNX Runtime, int8"] = onnx_int8(args.model, works[0][-1].inputs, args.threads)
    scores = {name: [score(engine, work, labels) for work in works] for name, engine in engines.items()}
    return {name: max(both, key=lambda one: one["words_per_second"]) for name, both in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["tune", "head", "tag"])
    parser.add_argument("model")
    parser.add_argument("test", type=Path, nargs="?", help="a token, a tab and an IOB2 tag on each line")
    parser.add_argument("--train", type=Path)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--onnx", action="store_true")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    random.seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(args.model, add_prefix_space=True)
    print(json.dumps({"tune": tune, "head": head, "tag": tag}[args.task](args, tokenizer)))


if __name__ == "__main__":
    main()
