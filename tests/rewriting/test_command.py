import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from restyle.tables import read_table, write_table

WITH_SCRIPTED_WRITER = """
import os, sys, scripted, restyle.rewriting.rewriter, restyle.cli
def script(task):
    if task.text == os.environ.get("DIE_AT"):
        os.kill(os.getpid(), 9)
    return scripted.politely(task) + os.environ.get("RANK", "").replace("0", "").replace("1", "!")
restyle.rewriting.rewriter.open_writer = scripted.ScriptedWriter(script).open
restyle.cli.main()
"""
LINES = [f"I wanna have {number} cats." for number in range(300)]


@pytest.fixture
def rewrite(restyle, writer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: restyle("rewrite", "--to", "formal", *arguments)


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def lines_file(lines=LINES):
    Path("in.txt").write_text("".join(f"{line}\n" for line in lines))
    return "--input", "in.txt", "--output", "out.txt"


def expected(lines=LINES):
    return [line.replace("wanna", "want to") for line in lines]


def test_standard_output_holds_the_result_alone(rewrite, monkeypatch):
    run = rewrite("I wanna go.")
    assert (run.status, run.out, run.err) == (0, "I want to go.\n", "")
    pipe(monkeypatch, "\ufeffI wanna go\r\n\r\nwe wanna café\r\n".encode())
    assert rewrite().out == "I want to go\r\n\r\nwe want to café\r\n"
    assert rewrite("  ").out == "  \n"


def test_flags_go_to_standard_error(rewrite, writer):
    writer.script = lambda task: "Bring cups."
    run = rewrite("Bring 12 cups.")
    assert (run.status, run.out) == (0, "Bring 12 cups.\n")
    assert run.err == "Kept as it was (lost_fact): 'Bring 12 cups.'\n1 sentence. Flags: fallback 1, lost_fact 1.\n"
    assert rewrite("Bring 12 cups.", "--quiet").err == ""


def test_a_markdown_file_keeps_its_code_and_diff_shows_the_changes(rewrite):
    Path("a.md").write_text("I wanna go.\n\n    I wanna stay.\n")
    run = rewrite("-i", "a.md", "-o", "b.md", "--diff")
    assert Path("b.md").read_text() == "I want to go.\n\n    I wanna stay.\n"
    assert run.out.startswith("I [-wanna-]{+want to+} go.")
    assert sorted(os.listdir()) == ["a.md", "b.md"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_a_table_gains_two_columns(rewrite, suffix):
    write_table(f"in.{suffix}", ["id", "text"], [["007", "I wanna go."], ["008", ""], ["009", "Fine."]])
    run = rewrite("-i", f"in.{suffix}", "--column", "text", "-o", f"out.{suffix}")
    table = read_table(f"out.{suffix}")
    assert [list(table.texts(column)) for column in table.columns] == [
        ["007", "008", "009"],
        ["I wanna go.", "", "Fine."],
        ["I want to go.", "", "Fine."],
        ["", "", "unchanged"],
    ]
    assert table.columns[2:] == ["text_restyled", "flags"] and run.err == "3 rows. Flags: unchanged 1.\n"


def test_flagged_rows_can_be_redone_alone(rewrite, writer):
    Path("in.csv").write_text("text\nI wanna go.\nBring 12 cups.\n")
    writer.script = lambda task: task.text.replace("wanna", "want to").replace("12 ", "")
    assert "(lost_fact): row 2" in rewrite("-i", "in.csv", "-o", "first.csv").err
    writer.script, writer.calls = lambda task: "Please bring 12 cups.", []
    rewrite("-i", "first.csv", "-o", "second.csv", "--only-flagged")
    assert writer.seen == ["Bring 12 cups."]
    assert Path("second.csv").read_text().splitlines()[1:] == [
        "I wanna go.,I want to go.,",
        "Bring 12 cups.,Please bring 12 cups.,",
    ]


def test_house_rules_come_from_a_sheet(rewrite):
    Path("rules.csv").write_text("replace,with\nclient,customer\n")
    assert rewrite("The client left.", "--rules", "rules.csv").out == "The customer left.\n"


def stop_at(writer, text, error):
    script = writer.script

    def stopping(task):
        if task.text == text:
            writer.script = script
            raise error
        return script(task)

    writer.script = stopping


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_stopped_job_resumes_and_keeps_the_old_output_meanwhile(rewrite, writer, error):
    Path("out.txt").write_text("old")
    stop_at(writer, LINES[200], error)
    assert rewrite(*lines_file()).status != 0 and Path("out.txt").read_text() == "old"
    writer.calls.clear()
    assert rewrite(*lines_file()).status == 0
    assert writer.seen == LINES[192:] and Path("out.txt").read_text().splitlines() == expected()
    assert sorted(os.listdir()) == ["in.txt", "out.txt"]


@pytest.mark.parametrize(
    ("lines", "options"),
    [(LINES[1:], ()), (LINES, ("--strength", "2")), (LINES, ("--to", "polite")), (LINES, ("--no-guards",))],
    ids=["input", "strength", "style", "guards"],
)
def test_a_changed_job_does_not_mix_results(rewrite, writer, lines, options):
    stop_at(writer, LINES[200], KeyboardInterrupt())
    rewrite(*lines_file())
    writer.calls.clear()
    rewrite(*lines_file(lines), *options)
    assert writer.seen == lines


def in_new_process(*command, **variables):
    Path("run.py").write_text(WITH_SCRIPTED_WRITER)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "GLOO_SOCKET_IFNAME": "lo"} | variables
    arguments = [sys.executable, *command, "run.py", "rewrite", "--to", "formal", *lines_file()]
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=300)


def test_a_killed_job_resumes(rewrite, writer):
    assert in_new_process(DIE_AT=LINES[100]).returncode == -signal.SIGKILL
    rewrite(*lines_file())
    assert writer.seen == LINES[64:] and Path("out.txt").read_text().splitlines() == expected()
    assert sorted(os.listdir()) == ["in.txt", "out.txt", "run.py"]


def test_two_processes_share_the_rows_and_keep_their_order(rewrite):
    torchrun = "-m torch.distributed.run --nproc-per-node=2 --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0"
    run = in_new_process(*torchrun.split(), "--local-addr=127.0.0.1")
    assert run.returncode == 0, run.stderr
    assert Path("out.txt").read_text().splitlines() == [line + "!" * (n % 2) for n, line in enumerate(expected())]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hi", "--to", "formall"], "Did you mean 'formal'?"),
        (["hi", "--to", "./gone"], "There is no style.json in ./gone"),
        (["hi", "--model", "./gone"], "Cannot load the model './gone'"),
        (["hi", "--device", "abacus"], "The device 'abacus' cannot be used"),
        (["hi", "--strenght", "2"], "--strength"),
        (["hi", "--strength", "-1"], "strength must be a number from 0 to 10"),
        (["hi", "-i", "in.txt"], "either a text or --input"),
        (["in.txt"], "use --input in.txt"),
        (["-i", "gone.txt"], "There is no file gone.txt"),
        (["-i", "in.txt", "-o", "./in.txt"], "never overwritten"),
        (["-i", "in.jsonl", "--column", "body"], "has no column 'body'"),
        (["-i", "in.jsonl", "-o", "out.jsonl", "--only-flagged"], "needs an earlier output"),
        (["-i", "in.jsonl", "-o", "out.cvs"], "names no format"),
        (["hi", "--rules", "in.txt", "-o", "in.txt"], "never overwritten"),
        (["gone.csv"], "use --input gone.csv"),
        (["hi", "--to", "~nobodyx/s"], "There is no style.json"),
        (["-i", "latin.txt"], "is not UTF-8"),
        (["hi", "-o", "out.csv"], "would be a table"),
    ],
)
def test_a_mistake_gets_one_line_with_the_fix(restyle, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("hi\n")
    Path("in.jsonl").write_text(json.dumps({"text": "hi"}))
    Path("latin.txt").write_bytes("café\n".encode("latin-1"))
    run = restyle("rewrite", "--to", "formal", *arguments)
    assert run.status != 0 and run.out == "" and message in run.err and run.err.count("\n") == 1
    assert Path("in.txt").read_text() == "hi\n"


def test_lines_are_never_joined_with_the_lines_option(rewrite, writer, monkeypatch):
    lines = ["The parcel still has not turned up at my door and", "nobody at the depot will tell me where it has gone."]
    for options, seen in (((), [" ".join(lines)]), (("--lines",), lines)):
        writer.calls.clear()
        pipe(monkeypatch, "\n".join(lines).encode())
        assert rewrite(*options).out == "\n".join(lines) and writer.seen == seen


def test_a_second_column_gets_flags_of_its_own(rewrite):
    Path("in.csv").write_text("title,body\nFine.,I wanna go.\n")
    rewrite("-i", "in.csv", "--column", "title", "-o", "one.csv")
    rewrite("-i", "one.csv", "--column", "body", "-o", "two.csv")
    assert Path("two.csv").read_text().splitlines() == [
        "title,body,title_restyled,flags,body_restyled,body_flags",
        "Fine.,I wanna go.,Fine.,unchanged,I want to go.,",
    ]


def test_a_file_on_standard_input_is_not_overwritten(tmp_path):
    (file := tmp_path / "in.txt").write_text("hi\n")
    with file.open() as stdin:
        command = [sys.executable, "-m", "restyle", "rewrite", "--to", "formal", "-o", file]
        run = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert "never overwritten" in run.stderr and file.read_text() == "hi\n"
