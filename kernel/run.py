"""Settings for nbconvert, which tell tagloom how each cell fares, a JSON line each."""

import json
import sys

from nbformat import NotebookNode


def tell(cell: int, failed: bool = False, stderr: str = "", reason: str = "") -> None:
    event = {"cell": cell, "failed": failed, "stderr": stderr, "reason": reason}
    print("\ntagloom-event " + json.dumps(event), file=sys.stderr, flush=True)


def starting(cell: NotebookNode, cell_index: int) -> None:
    tell(cell_index)


def executed(cell: NotebookNode, cell_index: int, execute_reply: dict[str, dict[str, str]]) -> None:
    reply = execute_reply["content"]
    if reply["status"] == "error" and "raises-exception" not in cell.metadata.get("tags", []):
        said = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
        tell(cell_index, failed=True, stderr=said, reason=reply.get("evalue", ""))


c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.ExecutePreprocessor.timeout = None
c.ExecutePreprocessor.record_timing = False
c.ExecutePreprocessor.on_cell_execute = starting
c.ExecutePreprocessor.on_cell_executed = executed
