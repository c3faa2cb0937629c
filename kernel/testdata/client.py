"""Drives the kernel through Jupyter's own client. It is run in an empty folder."""

from __future__ import annotations

import subprocess
import unittest
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel  # type: ignore[import-not-found, unused-ignore]

PATIENCE = 180  # seconds
IMPORT = 'import "github.com/tagloom/tagloom/kernel/nb"\n'
Message = dict[str, Any]


@dataclass
class Cell:
    reply: Message = field(default_factory=dict)
    published: list[Message] = field(default_factory=list)

    def of(self, kind: str) -> list[Message]:
        return [m["content"] for m in self.published if m["msg_type"] == kind]

    def text(self) -> str:
        shown = self.of("display_data") + self.of("update_display_data")
        return "".join([c["data"]["text/plain"] for c in shown] + [c["text"] for c in self.of("stream")])


class Kernel(unittest.TestCase):
    manager: Any
    client: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.manager, cls.client = start_new_kernel(PATIENCE, "tagloom", stderr=subprocess.DEVNULL)

    @classmethod
    def tearDownClass(cls) -> None:
        process = cls.manager.provisioner.process
        cls.client.stop_channels()
        cls.manager.shutdown_kernel()
        assert process.returncode == 0, process.returncode

    def run_cell(self, code: str, stop_when: Callable[[Cell], bool] = lambda cell: False, typed: str = "typed") -> Cell:
        cell, stopped, answers = Cell(), False, iter(typed.splitlines())

        def hear(message: Message) -> None:
            nonlocal stopped
            cell.published.append(message)
            if not stopped and stop_when(cell):
                stopped = True
                self.manager.interrupt_kernel()

        reply = self.client.execute_interactive(
            code,
            timeout=PATIENCE,
            output_hook=hear,
            allow_stdin=True,
            stdin_hook=lambda request: self.client.input(next(answers)),
        )
        cell.reply = reply["content"]
        self.assertEqual([c["execution_state"] for c in cell.of("status")], ["busy", "idle"])
        return cell

    def assert_stopped(self, cell: Cell) -> None:
        self.assertEqual(cell.reply["status"], "error")
        self.assertEqual([c["traceback"] for c in cell.of("error")], [["Stopped."]])
        self.assertEqual(cell.of("stream"), [])

    def test_both_kinds_share_a_count_and_a_workspace(self) -> None:
        first = self.run_cell("%%tagloom\nload clinic-t1\nderive half clinic-t1 --sample 0.5")
        self.assertIn("<table", first.of("display_data")[-1]["data"]["text/html"])
        second = self.run_cell(IMPORT + '%%\nnb.Run("derive " + nb.Corpus("half").Name + "-again half")')
        third = self.run_cell("%%tagloom stats half-again")
        self.assertEqual([c.reply["status"] for c in (first, second, third)], ["ok"] * 3)
        count = first.reply["execution_count"]
        for i, cell in enumerate((first, second, third)):
            self.assertEqual(cell.reply["execution_count"], count + i)
            self.assertEqual([c["execution_count"] for c in cell.of("execute_input")], [count + i])

    def test_a_failure_aborts_the_cells_that_wait(self) -> None:
        for code in ("%%tagloom\ntrian", "!touch reached", "%%tagloom\nhelp"):
            self.client.execute(code)
        replies = [self.client.get_shell_msg(timeout=PATIENCE)["content"] for _ in range(3)]
        self.assertEqual([r["status"] for r in replies], ["error", "aborted", "aborted"])
        self.assertIn("train", replies[0]["evalue"])
        self.assertEqual(self.run_cell("%%tagloom\nlist").reply["status"], "ok")
        self.assertFalse(Path("reached").exists())

    def test_what_a_front_end_asks_at_its_start_is_answered(self) -> None:
        self.assertEqual(self.client.history(reply=True, timeout=PATIENCE)["content"]["history"], [])
        self.assertEqual(self.client.comm_info("other", reply=True, timeout=PATIENCE)["content"]["comms"], {})

    def test_completion_and_help(self) -> None:
        for code, position, match, start in (
            ("%%tag", 5, "%%tagloom", 0),
            ("%%tagloom\n# 🙂 é\nmargi\nlist", 21, "marginals", 16),
            ("%%tagloom\nhierarchy show cl", 27, "clinic", 25),
        ):
            reply = self.client.complete(code, position, reply=True, timeout=PATIENCE)["content"]
            self.assertEqual((reply["matches"], reply["cursor_start"], reply["cursor_end"]), ([match], start, position))
        reply = self.client.inspect("%%tagloom\nlist\ntrain m c", 17, reply=True, timeout=PATIENCE)["content"]
        self.assertIn("--epochs", reply["data"]["text/plain"])

    def test_stopping_a_training_keeps_its_best_epoch(self) -> None:
        code = "%%tagloom\nload clinic-t3\ntrain slow clinic-t3 --epochs 100000 --patience 0 --hidden 8 --threads 1\nremove slow"
        cell = self.run_cell(code, lambda cell: cell.text().count("Dev F1 of slow") >= 2)
        self.assert_stopped(cell)
        self.assertRegex(cell.text(), r"stopped after epoch \d+ of at most 100000")
        self.assertEqual(self.run_cell("%%tagloom\ntag slow Dr. Varn").reply["status"], "ok")

    def test_a_go_cell_stops_while_it_compiles_and_while_it_runs(self) -> None:
        self.assert_stopped(self.run_cell('%%\nos.WriteFile("ran", nil, 0o600)', lambda cell: True))
        self.assertFalse(Path("ran").exists())
        code = '%%\ngonbui.DisplayHTML("up")\ntime.Sleep(time.Hour)'
        code = 'import "github.com/janpfeifer/gonb/gonbui"\n' + code
        self.assert_stopped(self.run_cell(code, lambda cell: bool(cell.of("display_data"))))
        self.assertEqual(self.run_cell("%%\nfmt.Print(1)").text(), "1")

    def test_a_go_cell_reads_input(self) -> None:
        cell = self.run_cell("%with_inputs\n!read word; echo got $word")
        self.assertEqual(cell.text(), "got typed\n")

    def test_annotate_leaves_a_widget_and_ends(self) -> None:
        cell = self.run_cell("%%tagloom\nload clinic-t2\nannotate mine clinic-t2 --tags Age")
        self.assertEqual(cell.reply["status"], "ok")
        comms = self.client.comm_info("jupyter.widget", reply=True, timeout=PATIENCE)["content"]["comms"]
        self.assertEqual(list(comms), [c["comm_id"] for c in cell.of("comm_open")])
        self.assertEqual(len(comms), 1)


unittest.main()
