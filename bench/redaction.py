"""Prints the tables of docs/redaction.md: what redaction leaves of MEDDOCAN, and that model's calibration."""

import argparse
from pathlib import Path

from harness import Tagloom, built, header, row

MODELS = {"all": ("meddocan", "--hierarchy meddocan --model hier --epochs 20 --patience 5")}


def redaction(tagloom: Tagloom, split: str) -> None:
    header(["Flags", "Threshold", "Recall", "Precision", "Entities exposed", "Documents with none"])
    for flags in ["", "--propagate", "--recall 0.99", "--recall 0.99 --propagate", "--recall 0.999"]:
        left = tagloom(f"eval all meddocan:{split} --redact {flags}")
        scores = [f"{100 * left.number(key):.2f}" for key in ["recall", "precision"]]
        threshold = f"{left.number('threshold', 'marginal'):.2g}" if "recall" in flags else ""
        shares = [
            f"{left.number(part)} of {left.number(whole):,}" for part, whole in [("exposed", "entities"), ("clean_documents", "documents")]
        ]
        row([f"`{flags}`" if flags else "none", threshold, *scores, *shares])


def halves(tagloom: Tagloom) -> None:
    """Takes the threshold from one half of the dev documents, and tries it on the other."""
    header(["Threshold from", "Recall on the other half"])
    for part in [1, 2]:
        tagloom(f"derive half{part} meddocan --part {part}/2")
    for part in [1, 2]:
        row(
            [
                f"half {part}",
                f"{100 * tagloom(f'eval all half{3 - part}:dev --redact --recall 0.99 --dev half{part}').number('recall'):.2f}",
            ]
        )


def calibration(tagloom: Tagloom, split: str) -> None:
    header(["Corpus", "F1", "Temperature", "Split", "ECE of entities", "scaled", "ECE of marginals", "scaled"])
    for model, (corpus, _) in MODELS.items():
        for on in dict.fromkeys(["dev", split]):
            exact, scaled = (tagloom(f"plot calibration {model} --on {corpus}:{on} --calibrated={flag}") for flag in ["false", "true"])
            errors = [f"{outcome.number(*key):.3f}" for key in [["ece"], ["tokens", "ece"]] for outcome in [exact, scaled]]
            row(
                [
                    corpus,
                    f"{100 * tagloom(f'eval {model} {corpus}:{on}').number('f1'):.1f}",
                    f"{scaled.number('temperature'):.2f}",
                    on,
                    *errors,
                ]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to remember the trainings")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    args = parser.parse_args()
    with built(args.keep) as tagloom:
        for model, (corpus, flags) in MODELS.items():
            tagloom(f"load {corpus}")
            tagloom(f"train {model} {corpus} {flags} --threads 1")
        redaction(tagloom, args.split)
        halves(tagloom)
        calibration(tagloom, args.split)


if __name__ == "__main__":
    main()
