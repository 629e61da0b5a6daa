"""warplog-mpi under mpiexec: its files, its receipt, and how it fails."""

import gzip
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

WARPLOG = os.environ["WARPLOG"]

CLOSURE = """
.decl edge(x: symbol, y: symbol) .input edge
.decl path(x: symbol, y: symbol) .output path .printsize path
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
.decl first(x: symbol, n: number) .output first
first(x, ord(x)) :- edge(x, _).
"""
# Only the rank that owns key 5 has anything to do, for ever.
ENDLESS = """
.decl seed, n(k: number, x: number) .printsize n
seed(k, 0) :- k = range(0, 100).
n(k, x) :- seed(k, x).
n(k, x + 1) :- n(k, x), k = 5.
"""


def command(ranks, *arguments):
    return [os.environ["MPIEXEC"], "--quiet", "-n", str(ranks), f"{WARPLOG}-mpi", "--device", "cpu", *arguments]


def run(folder, ranks, *arguments, stdin=""):
    """With no ranks, the plain command."""
    words = command(ranks, *arguments) if ranks else [WARPLOG, "--device", "cpu", *arguments]
    return subprocess.run(words, cwd=folder, input=stdin, capture_output=True, text=True, timeout=120, check=False)


def outputs(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def run_both(folder, ranks, *arguments, split_rows, stdin=""):
    """Checks that the ranks say and write what one process does, and returns their receipt."""
    for name in ("one", "many"):
        (folder / name).mkdir()
    one = run(folder, 0, "-D", "one", *arguments, stdin=stdin)
    flags = ["--split-rows", str(split_rows), "--receipt", "receipt.json"]
    many = run(folder, ranks, "-D", "many", *flags, *arguments, stdin=stdin)
    assert (many.returncode, many.stdout, many.stderr) == (one.returncode, one.stdout, one.stderr)
    assert outputs(folder / "many") == outputs(folder / "one")
    return json.loads((folder / "receipt.json").read_text())


def chains(rows):
    return [f"node {row * 7919 % rows}\tnode {row * 7919 % rows + 1}\n" for row in range(rows) if row * 7919 % rows % 4]


def test_each_rank_reads_and_holds_a_share(tmp_path):
    (tmp_path / "p.dl").write_text(CLOSURE)
    (tmp_path / "edge.facts").write_text("".join(chains(200_000)))
    receipt = run_both(tmp_path, 3, "p.dl", split_rows=1000)
    assert receipt["status"] == "converged"
    assert receipt["exchanged_bytes"] > 0
    assert [rank["device"] for rank in receipt["ranks"]] == ["cpu"] * 3
    assert receipt["peak_bytes"] == max(rank["peak_bytes"] for rank in receipt["ranks"])


def test_no_rank_holds_a_large_relation_whole(tmp_path):
    (tmp_path / "p.dl").write_text(".decl e(x: number, y: number) .input e .output e")
    (tmp_path / "e.facts").write_text("".join(f"{row * 7919 % 1_000_003}\t{row}\n" for row in range(2_000_000)))
    receipt = run_both(tmp_path, 3, "p.dl", split_rows=1000)
    run(tmp_path, 0, "--receipt", "one.json", "p.dl")
    assert receipt["peak_bytes"] < 0.6 * json.loads((tmp_path / "one.json").read_text())["peak_bytes"]


@pytest.mark.parametrize("source", ["stdin", "gzip"])
def test_what_has_no_parts_is_dealt_out(tmp_path, source):
    text = "".join(chains(5000))
    (tmp_path / "edge.gz").write_bytes(gzip.compress(text.encode()))
    parameters = "IO=stdin" if source == "stdin" else 'filename="edge.gz"'
    (tmp_path / "p.dl").write_text(CLOSURE.replace(".input edge", f".input edge({parameters})"))
    assert run_both(tmp_path, 2, "p.dl", split_rows=100, stdin=text if source == "stdin" else "")["exchanged_bytes"] > 0


def test_the_first_bad_line_is_named_once(tmp_path):
    lines = chains(200_000)
    lines[70_000] = lines[140_000] = "no tab\n"
    (tmp_path / "p.dl").write_text(CLOSURE)
    (tmp_path / "edge.facts").write_text("".join(lines))
    assert "edge.facts:70001: error" in run_both(tmp_path, 3, "p.dl", split_rows=1000)["message"]


def test_a_warning_about_a_file_is_given_once(tmp_path):
    (tmp_path / "p.dl").write_text(CLOSURE)
    (tmp_path / "edge.facts").write_text("".join(line.replace("\n", "\textra\n") for line in chains(200_000)))
    assert run_both(tmp_path, 3, "p.dl", split_rows=1000)["status"] == "converged"


@pytest.mark.parametrize(
    ("program", "arguments", "status"),
    [
        ("p(x) :- q(x).", [], "error"),
        (".decl p(x: number) .input p .output p", [], "error"),
        (".decl p(x: number) .output p\np(1).", ["-D", "missing"], "error"),
        (".decl s, d(x: number) .output d\ns(k) :- k = range(0, 99).\nd(9 / (k - 7)) :- s(k).", [], "arithmetic_error"),
        (ENDLESS, ["--max-iterations", "50"], "iteration_limit"),
        (".decl p(x: number)\np(1). p(x) :- p(x).", ["--why", "p(1)"], "converged"),
        (ENDLESS, ["--check"], "checked"),
    ],
)
def test_it_ends_as_one_process_does(tmp_path, program, arguments, status):
    (tmp_path / "p.dl").write_text(program)
    assert run_both(tmp_path, 3, *arguments, "p.dl", split_rows=0)["status"] == status


@pytest.mark.parametrize(
    ("flags", "message"), [(["--timeout", "0.3"], "out of time"), (["--memory-limit", "3M"], "out of memory")]
)
def test_a_limit_on_one_rank_ends_all(tmp_path, flags, message):
    (tmp_path / "p.dl").write_text(ENDLESS)
    done = run(tmp_path, 3, "--split-rows", "0", *flags, "p.dl")
    assert done.returncode == 3
    assert len(done.stderr.splitlines()) == 1
    assert message in done.stderr


def test_an_error_on_one_rank_stops_those_that_are_busy(tmp_path):
    (tmp_path / "p.dl").write_text(ENDLESS.replace("k = 5.", "9 / (k - 7) != 77."))
    done = run(tmp_path, 3, "--split-rows", "0", "p.dl")
    assert (done.returncode, done.stderr) == (1, "p.dl:5:1: error: division by zero\n")


def test_a_wrong_flag_is_named_once(tmp_path):
    done = run(tmp_path, 2, "--nonsense")
    assert done.returncode == 2
    assert done.stderr.count("--nonsense") == 1


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def rank_processes(job):
    children = (file.read_text().split() for file in Path(f"/proc/{job.pid}/task").glob("*/children"))
    return sorted(int(child) for some in children for child in some)


def catches_ctrl_c(process):
    caught = Path(f"/proc/{process}/status").read_text().split("SigCgt:")[1].split()[0]
    return int(caught, 16) >> signal.SIGINT - 1 & 1


@pytest.mark.parametrize("rank", [0, 1, 2])
def test_ctrl_c_on_any_rank_ends_all(tmp_path, rank):
    (tmp_path / "p.dl").write_text(ENDLESS)
    with subprocess.Popen(command(3, "--split-rows=0", "p.dl"), cwd=tmp_path, stderr=subprocess.PIPE, text=True) as job:
        wait_for(lambda: len(rank_processes(job)) == 3 and all(map(catches_ctrl_c, rank_processes(job))))
        time.sleep(0.3)
        os.kill(rank_processes(job)[rank], signal.SIGINT)
        message = job.communicate(timeout=60)[1]
    assert job.returncode == 130
    assert len(message.splitlines()) == 1
    assert message.startswith("warplog: cancelled")


def test_ctrl_c_ends_a_job_that_waits_for_its_input(tmp_path):
    (tmp_path / "p.dl").write_text(".decl e(x: number) .input e(IO=stdin) .printsize e")
    with subprocess.Popen(command(2, "p.dl"), cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        wait_for(lambda: len(rank_processes(job)) == 2)
        time.sleep(1)
        os.kill(rank_processes(job)[1], signal.SIGINT)
        assert job.wait(timeout=60) == 130


def test_a_killed_rank_leaves_the_old_output(tmp_path):
    (tmp_path / "p.dl").write_text(
        ".decl p(x: number, y: number) .output p .decl a(x: number)\na(x) :- x = range(0, 4000). p(x, y) :- a(x), a(y)."
    )
    out = tmp_path / "out"
    out.mkdir()
    (out / "p.csv").write_text("old\n")
    with subprocess.Popen(command(3, "-D", "out", "p.dl"), cwd=tmp_path, stderr=subprocess.DEVNULL) as job:
        wait_for(lambda: any(entry.stat().st_size for entry in os.scandir(out) if is_being_written(entry)))
        os.kill(rank_processes(job)[2], signal.SIGKILL)
        assert job.wait(timeout=60) != 0
    assert outputs(out) == {"p.csv": b"old\n"}


def is_being_written(entry):
    """The check of the folder makes an empty file, which is soon gone."""
    time.sleep(0.02)
    return entry.name != "p.csv" and Path(entry.path).exists()
