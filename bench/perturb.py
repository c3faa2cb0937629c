"""Rewrites labelled notes as people really save them: in one letter case, wrapped, or with decomposed accents."""

import json
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path


@dataclass
class Note:
    id: str
    text: str
    entities: list[tuple[int, int, str]]


def read_notes(path: Path) -> list[Note]:
    """Reads what `export` writes as JSON lines."""
    records = [json.loads(line) for line in path.read_text().splitlines()]
    return [Note(r["id"], r["text"], [(e["start"], e["end"], e["label"]) for e in r["entities"]]) for r in records]


def write_notes(notes: list[Note], path: Path) -> None:
    with path.open("w") as out:
        for note in notes:
            entities = [{"start": start, "end": end, "label": label} for start, end, label in note.entities]
            print(json.dumps({"id": note.id, "text": note.text, "entities": entities}), file=out)


def respelled(note: Note, characters: list[str]) -> Note:
    """Returns a note in which each character is replaced by a string."""
    offsets = [0, *accumulate(map(len, characters))]
    return Note(note.id, "".join(characters), [(offsets[start], offsets[end], label) for start, end, label in note.entities])


def wrapped(note: Note, width: int = 72) -> Note:
    """Breaks long lines at spaces and after hyphens, as Python's textwrap does."""
    characters, at = list(note.text), 0
    for line in note.text.split("\n"):
        parts = textwrap.wrap(line, width, expand_tabs=False, replace_whitespace=False, break_long_words=False)
        end = 0
        for i, part in enumerate(parts):
            start = line.index(part, end)
            if i > 0:
                characters[at + end : at + start] = [""] * (start - end)
                characters[at + end - 1 if start == end else at + end] += "\n"
            end = start + len(part)
        at += len(line) + 1
    return respelled(note, characters)


VARIANTS: dict[str, Callable[[Note], Note]] = {
    "clean": lambda note: note,
    "lower": lambda note: respelled(note, [c.lower() for c in note.text]),
    "capitals": lambda note: respelled(note, [c.upper() for c in note.text]),
    "wrapped": wrapped,
    "decomposed": lambda note: respelled(note, [unicodedata.normalize("NFD", c) for c in note.text]),
}
