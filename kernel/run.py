"""Settings for nbconvert, which report the start or failure of each cell to tagloom as a line of JSON."""

from __future__ import annotations

import json
import signal
import sys
from types import FrameType

from nbformat import NotebookNode  # type: ignore[import-not-found, unused-ignore]


def report(cell: int, failed: bool = False, stderr: str = "", reason: str = "") -> None:
    event = {"cell": cell, "failed": failed, "stderr": stderr, "reason": reason}
    print("\ntagloom-event " + json.dumps(event), file=sys.stderr, flush=True)


def starting(cell: NotebookNode, cell_index: int) -> None:
    report(cell_index)


def executed(cell: NotebookNode, cell_index: int, execute_reply: dict[str, dict[str, str]]) -> None:
    reply = execute_reply["content"]
    if reply["status"] == "error" and "raises-exception" not in cell.metadata.get("tags", []):
        said = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
        report(cell_index, failed=True, stderr=said, reason=reply.get("evalue", ""))


def stop(number: int, frame: FrameType | None) -> None:
    """Unwind, so that nbconvert shuts the kernel down, and let no second signal cut that short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


signal.signal(signal.SIGINT, stop)
signal.signal(signal.SIGTERM, stop)

c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.ExecutePreprocessor.timeout = None
c.ExecutePreprocessor.record_timing = False
c.ExecutePreprocessor.on_cell_execute = starting
c.ExecutePreprocessor.on_cell_executed = executed
