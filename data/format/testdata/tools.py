"""Opens tagloom's files with spaCy, doccano and Label Studio, and saves what they hold as those tools do.

It reads FOLDER/ours.*, and writes FOLDER/theirs/* and FOLDER/seen.json with the texts and entities that each tool saw.
"""

import json
import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

Seen = list[tuple[str, list[tuple[str, str]]]]

STUDIO_CONFIG = """<View><Labels name="label" toName="text">{}</Labels><Text name="text" value="$text"/></View>"""


def with_spacy(folder: Path) -> dict[str, Seen]:
    import spacy
    from spacy.tokens import Doc, DocBin
    from spacy.training import Corpus, docs_to_json

    def seen(docs: Iterable[Doc]) -> Seen:
        return [(doc.text, [(e.label_, e.text) for e in doc.ents]) for doc in docs]

    lines = (folder / "ours.spacy.jsonl").read_bytes().splitlines()
    from_json = [Doc(spacy.blank("xx").vocab).from_json(json.loads(line), validate=True) for line in lines]
    docs = [example.reference for example in Corpus(folder / "ours.spacy")(spacy.blank("xx"))]  # as `spacy train` reads it
    result = {"spacy": seen(from_json), "docbin": seen(docs)}
    assert [[s.text for s in doc.sents] for doc in docs] == [[s.text for s in doc.sents] for doc in from_json]

    theirs = folder / "theirs"
    DocBin(docs=docs, store_user_data=True).to_disk(theirs / "ents.spacy")
    (theirs / "ents.jsonl").write_text("".join(json.dumps(doc.to_json()) + "\n" for doc in docs))
    (theirs / "words-v2.json").write_text(json.dumps([docs_to_json(docs)], indent=2))
    pairs = [(doc.text, {"entities": [(e.start_char, e.end_char, e.label_) for e in doc.ents]}) for doc in docs]
    (theirs / "pairs.py").write_text(f"TRAIN_DATA = {pairs!r}\n", encoding="utf-8")
    for doc in docs:
        doc.spans["sc"], doc.ents = list(doc.ents), []
    DocBin(docs=docs).to_disk(theirs / "groups.spacy")
    (theirs / "groups.jsonl").write_text("".join(json.dumps(doc.to_json()) + "\n" for doc in docs))
    return result


def check_nested_and_missing(folder: Path) -> None:
    import spacy
    from spacy.tokens import Doc, DocBin
    from spacy.training import Example

    vocab = spacy.blank("xx").vocab
    from_json = Doc(vocab).from_json(json.loads((folder / "deep.jsonl").read_bytes()), validate=True)
    (binary,) = DocBin().from_disk(folder / "deep.spacy").get_docs(vocab)
    for doc in [from_json, binary]:
        assert [(e.label_, e.text) for e in doc.ents] == [("ORG", "Bank Ulm")], doc.ents
        assert [(s.label_, s.text) for s in doc.spans["sc"]] == [("ORG", "Bank Ulm"), ("LOC", "Ulm")], doc.spans
    trained_on = Example(Doc(vocab, words=[token.text for token in binary]), binary).get_aligned_ner()
    assert trained_on == ["O", "B-ORG", "L-ORG", None, None], trained_on


def with_label_studio(folder: Path) -> dict[str, Seen]:
    from label_studio_sdk.converter import Converter
    from label_studio_sdk.label_interface import LabelInterface

    tasks, suggested = (json.loads((folder / name).read_bytes()) for name in ["ours.label-studio", "ours.suggested"])
    regions = [[region["value"] for region in task["annotations"][0]["result"]] for task in tasks]
    labels = sorted({value["labels"][0] for values in regions for value in values})
    config = STUDIO_CONFIG.format("".join(f'<Label value="{label}"/>' for label in labels))
    interface = LabelInterface(config)
    for n, (task, suggestion) in enumerate(zip(tasks, suggested, strict=True), start=1):
        assert interface.validate_annotation(task["annotations"][0]), task
        assert interface.validate_prediction(suggestion["predictions"][0], return_errors=True) == [], suggestion
        task["id"] = n
        task["annotations"][0] |= {"id": n, "completed_by": 1}  # as the server adds them
    assert not interface.validate_annotation({"result": [tasks[0]["annotations"][0]["result"][0] | {"from_name": "other"}]})

    (folder / "tasks.json").write_text(json.dumps(tasks))
    for export in ["JSON_MIN", "CSV", "TSV"]:
        Converter(config, project_dir=None).convert(str(folder / "tasks.json"), str(folder / "theirs" / export), export, is_dir=False)
    texts = [task["data"]["text"] for task in tasks]
    return {
        "label-studio": [
            (text, [(v["labels"][0], text[v["start"] : v["end"]]) for v in values]) for text, values in zip(texts, regions, strict=True)
        ]
    }


def start_doccano(folder: Path) -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command

    backend = find_spec("backend")
    assert backend and backend.submodule_search_locations
    sys.path.append(backend.submodule_search_locations[0])
    apps = ["django_drf_filepond", "roles", "projects", "examples", "label_types", "labels", "data_import"]
    settings.configure(
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", *apps],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", *apps]),
        BASE_DIR=str(folder),
        DJANGO_DRF_FILEPOND_FILE_STORE_PATH=str(folder),
    )
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)


def with_doccano(folder: Path) -> dict[str, Seen]:
    start_doccano(folder)
    from data_import.datasets import load_dataset
    from data_import.pipeline.catalog import JSONL
    from data_import.pipeline.readers import FileName
    from django.contrib.auth.models import User
    from projects.models import ProjectType, SequenceLabelingProject

    user = User.objects.create(username="annotator")
    project = SequenceLabelingProject.objects.create(name="names", project_type=ProjectType.SEQUENCE_LABELING, created_by=user)
    upload = FileName(full_path=str(folder / "ours.doccano"), generated_name="ours", upload_name="ours")
    dataset = load_dataset(project.project_type, JSONL(), [upload], project, encoding="utf_8")
    dataset.save(user)
    assert not dataset.errors, dataset.errors

    def as_its_editor_shows(text: str, start: int, end: int) -> str:
        return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")

    return {
        "doccano": [
            (e.text, [(s.label.text, as_its_editor_shows(e.text, s.start_offset, s.end_offset)) for s in e.spans.order_by("start_offset")])
            for e in project.examples.order_by("id")
        ]
    }


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "theirs").mkdir()
    check_nested_and_missing(folder)
    tools: list[Callable[[Path], dict[str, Seen]]] = [with_spacy, with_label_studio, with_doccano]
    (folder / "seen.json").write_text(json.dumps({name: seen for tool in tools for name, seen in tool(folder).items()}))


if __name__ == "__main__":
    main()
