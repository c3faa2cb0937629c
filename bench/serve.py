"""Prints the table of docs/serving.md: the throughput of serve against tag --file and against FastAPI, and its memory over time.

It needs Linux. The peer needs transformers, torch, fastapi and uvicorn, in this Python or in the one that TAGLOOM_PEER_PYTHON names.
"""

import argparse
import itertools
import json
import os
import random
import re
import select
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from harness import ROOT, Tagloom, built, header, processor, row, spread

CLIENTS = 32
BERT = "dslim/bert-base-NER"
LENGTH = re.compile(rb"(?i)content-length: (\d+)")


def is_whole(response: bytes) -> bool:
    length = LENGTH.search(response)
    if length is None:  # it comes in chunks
        return response.endswith(b"\r\n0\r\n\r\n")
    return len(response) - response.find(b"\r\n\r\n") - 4 == int(length[1])


def load(port: int, texts: Sequence[str], count: int) -> float:
    """Returns the requests a second of clients that each send one text, wait for its answer, and send the next.

    They are plain sockets on one thread, since an HTTP library would take more of the cores than the server does.
    """
    head = b"POST /v1/tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    requests = [head % len(body) + body for text in texts for body in [json.dumps({"text": text}).encode()]]
    unsent = itertools.islice(itertools.cycle(requests), count)
    clients = {client.fileno(): client for client in (socket.create_connection(("127.0.0.1", port)) for _ in range(CLIENTS))}
    received, poll, start = dict.fromkeys(clients, b""), select.epoll(), time.perf_counter()
    for client, request in zip(clients.values(), unsent, strict=False):
        poll.register(client, select.EPOLLIN)
        client.sendall(request)
    answered = 0
    while answered < count:
        for ready, _ in poll.poll():
            part = clients[ready].recv(1 << 16)
            received[ready] += part
            assert part and received[ready].startswith(b"HTTP/1.1 200"), received[ready]
            if is_whole(received[ready]):
                received[ready], answered = b"", answered + 1
                clients[ready].sendall(next(unsent, b""))
    seconds = time.perf_counter() - start
    for client in clients.values():
        client.close()
    return count / seconds


@contextmanager
def running(*args: str | Path) -> Iterator[tuple[int, int]]:
    """Starts a server that prints its address as JSON once it is ready, and gives its port and its process."""
    with subprocess.Popen(args, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield int(json.loads(process.stdout.readline())["url"].rpartition(":")[2]), process.pid
        finally:
            process.terminate()


def serve(tagloom: Tagloom, model: str) -> list[str | Path]:
    return [tagloom.binary, "serve", model, "--port", "0", "--json", "--workspace", tagloom.folder / "workspace"]


def sentences(tagloom: Tagloom) -> list[str]:
    """Returns the distinct sentences of the English Web Treebank that the catalogue has, shuffled."""
    path, found = tagloom.folder / "ewt.jsonl", set()
    tagloom("load uner-en-ewt --resplit 80,10,10")
    tagloom("export uner-en-ewt --kind corpus --out", path)
    for line in path.read_bytes().splitlines():
        record = json.loads(line)
        found |= {record["text"][tokens[0][0] : tokens[-1][1]] for tokens in record["sentences"]}
    return random.Random(0).sample(sorted(found), len(found))


def tag_file(tagloom: Tagloom, model: str, texts: Sequence[str], count: int) -> float:
    """Returns the sentences a second of tag --file on a plain text, without the time that it takes to start."""
    path, seconds = tagloom.folder / "sentences.txt", []
    for n in 1, count + 1:
        path.write_text("\n\n".join(itertools.islice(itertools.cycle(texts), n)), encoding="utf-8")
        seconds.append(tagloom(f"tag {model} --read-as text --file", path, "--out", tagloom.folder / "out.jsonl").seconds)
    return count / (seconds[1] - seconds[0])


def report(name: str, pairs: Sequence[tuple[float, float]]) -> None:
    ours, theirs = zip(*pairs, strict=True)
    row([name, f"{median(ours):,.0f}", f"{median(theirs):,.0f}", *spread([a / b for a, b in pairs])])


def against_file(tagloom: Tagloom, name: str, model: str, texts: Sequence[str], count: int, rounds: int) -> None:
    with running(*serve(tagloom, model)) as (port, _):
        load(port, texts, 2 * CLIENTS)
        pairs = [(load(port, texts, count), tag_file(tagloom, model, texts, count)) for _ in range(rounds)]
    report(f"{name}, against `tag --file`", pairs)


def against_fastapi(tagloom: Tagloom, texts: Sequence[str], count: int, rounds: int) -> None:
    python = os.environ.get("TAGLOOM_PEER_PYTHON", sys.executable)
    with running(*serve(tagloom, "bert")) as (ours, _), running(python, ROOT / "bench/fastapi_peer.py", BERT) as (theirs, _):
        for port in ours, theirs:
            load(port, texts, CLIENTS)
        pairs = [(load(ours, texts, count), load(theirs, texts, count)) for _ in range(rounds)]
    report(f"{BERT}, against FastAPI", pairs)


def memory(tagloom: Tagloom, texts: Sequence[str], early: int, late: int) -> None:
    """Every text is new to the server, so that a cache without a bound would show."""
    with running(*serve(tagloom, "small")) as (port, process):
        sizes, sent = [], 0
        for total in early, late:
            while sent < total:
                load(port, [f"{texts[i % len(texts)]} x{i}" for i in range(sent, sent + early)], early)
                sent += early
            sizes.append(int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / (1 << 20))
    header([f"Resident MiB after {early:,} requests", f"After {late:,}", "Ratio"])
    row([f"{sizes[0]:.1f}", f"{sizes[1]:.1f}", f"{sizes[1] / sizes[0]:.2f}"])


def main() -> None:
    parts = ["bilstm", "bert", "fastapi", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        texts = sentences(tagloom)
        tagloom("train bilstm uner-en-ewt --model hier --epochs 5")
        tagloom("train small uner-en-ewt --model hier --epochs 5 --hidden 16")
        if {"bert", "fastapi"} & set(args.only):
            tagloom(f"import bert {BERT}")
        print(processor())
        header(["Requests a second", "`serve`", "The other", "Ratio", "Range"])
        if "bilstm" in args.only:
            against_file(tagloom, "The default BiLSTM-CRF", "bilstm", texts, 10 * len(texts), args.rounds)
        if "bert" in args.only:
            against_file(tagloom, BERT, "bert", texts, 1000, args.rounds)
        if "fastapi" in args.only:
            against_fastapi(tagloom, texts, 300, args.rounds)
        if "memory" in args.only:
            memory(tagloom, texts, 10_000, 1_000_000)


if __name__ == "__main__":
    main()
