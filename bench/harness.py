"""What the benchmarks share: a fresh build of tagloom, in a workspace of its own."""

import json
import os
import platform
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent

type Json = dict[str, Json] | list[Json] | str | float | bool | None


@dataclass
class Outcome:
    """What one command printed, and what it cost."""

    value: Json
    seconds: float
    peak_mib: float

    def number(self, *path: str) -> float:
        value = self.value
        for key in path:
            assert isinstance(value, dict), path
            value = value[key]
        assert isinstance(value, int | float), path
        return value


@dataclass
class Tagloom:
    binary: Path
    folder: Path
    env: dict[str, str] = field(default_factory=dict)
    replaces: bool = True  # an earlier build may lack the flag

    def __call__(self, line: str, *more: str | Path) -> Outcome:
        """Runs a command. The line is split as a shell would; the rest are whole arguments."""
        args = [self.binary, *shlex.split(line), *more, "--json", "--workspace", self.folder / "workspace"]
        args += ["--replace"] * self.replaces
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            process = subprocess.Popen(args, stdout=out, stderr=log, env=os.environ | self.env)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - start, status
            out.seek(0)
            log.seek(0)
            if status != 0:
                raise SystemExit(f"tagloom {line}: {log.read().decode()}")
            return Outcome(json.load(out), seconds, usage.ru_maxrss / (1 << 20 if platform.system() == "Darwin" else 1 << 10))


@contextmanager
def built(keep: Path | None = None) -> Iterator[Tagloom]:
    """Builds this checkout. In a folder that is kept, trainings are remembered from one run to the next."""
    with tempfile.TemporaryDirectory() as temporary:
        binary = Path(temporary, "tagloom")
        subprocess.run(["go", "build", "-o", binary, "."], cwd=ROOT, check=True)
        yield Tagloom(binary, keep or Path(temporary))


def load_crossner(tagloom: Tagloom) -> None:
    """Loads politics and science, each with CrossNER's train and dev files together as its training split."""
    for name in "politics", "science":
        tagloom(f"load crossner-{name}")
        files = {split: tagloom.folder / f"{name}-{split}.conll" for split in ("train", "dev", "test")}
        for split, path in files.items():
            tagloom(f"export crossner-{name}:{split} --out", path)
        tagloom(f"load {name} --tagset crossner-{name} --split train", files["train"], files["dev"])
        tagloom(f"load {name} --tagset crossner-{name} --split test", files["test"])


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.processor())
    return f"{name}, {os.cpu_count()} cores"


def row(cells: Sequence[str]) -> None:
    """Prints a row of a Markdown table at once, since the next may take minutes."""
    print("| " + " | ".join(cells) + " |", flush=True)


def header(cells: Sequence[str]) -> None:
    print()
    row(cells)
    row(["---"] * len(cells))


def spread(ratios: Sequence[float]) -> tuple[str, str]:
    """The median of the rounds' own ratios, and their range."""
    return f"{median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}"


def peak_gflops(threads: int, env: dict[str, str]) -> float:
    """The speed of multiply-adds on registers alone, which no product can pass."""
    args = ["go", "test", "./nerlib/internal/simd", "-run=^$", "-bench=Peak$", f"-cpu={threads}", "-count=5", "-benchtime=200ms"]
    out = subprocess.run(args, cwd=ROOT, check=True, capture_output=True, text=True, env=os.environ | env).stdout
    return max(float(figure) for figure in re.findall(r"([\d.]+) GFLOP/s", out))
