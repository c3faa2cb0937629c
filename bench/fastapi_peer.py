"""Serves a transformers pipeline behind FastAPI, as the peer of bench/serve.py.

One request runs on each core, on one thread. FastAPI's default of 40 at once, each on all cores, would only slow it down.
"""

import json
import os
import socket
import sys
import threading

import torch
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from transformers import pipeline


class Request(BaseModel):
    text: str


def main() -> None:
    torch.set_num_threads(1)
    ner, cores = pipeline("ner", model=sys.argv[1], aggregation_strategy="simple"), threading.Semaphore(os.cpu_count() or 1)

    def tag(request: Request) -> dict[str, list[dict[str, str | int | float]]]:
        with cores:
            found = ner(request.text)
        return {"entities": [{"start": e["start"], "end": e["end"], "label": e["entity_group"], "score": float(e["score"])} for e in found]}

    app = FastAPI()
    app.post("/v1/tag")(tag)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(json.dumps({"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}), flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
