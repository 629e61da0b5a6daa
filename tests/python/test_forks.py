"""A forked child gets an answer or an error that names the fork, and never hangs."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import gc, os, signal, sqlite3, sys, threading, time, warnings
import warplog

warnings.simplefilter("ignore", DeprecationWarning)
PROGRAM = ".decl a, b(x: number) b(x) :- a(x)."

def use(db):
    db.insert("a", range(-40_000, 0))
    return f"{db.run().device} {len(db['b'].rows())}"

def in_child(*actions):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        for action in actions:
            try:
                print(action(), flush=True)
            except warplog.Error as error:
                print("refused" if "fork" in str(error) else error, flush=True)
        globals().pop("db")
        gc.collect()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""


def play(script, **environment):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        capture_output=True,
        text=True,
        check=False,
        timeout=60,
        env=os.environ | environment,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_a_child_goes_on_with_a_database_whose_threads_have_run():
    script = """
        db = warplog.Database(PROGRAM, device="cpu", threads=2)
        db.insert("a", range(40_000))
        db.run()
        db["b"].rows()
        in_child(lambda: use(db))
        in_child()
        print(use(db))
    """
    assert play(script) == ["cpu 80000", "cpu 80000"]


def test_a_child_is_refused_a_database_that_another_thread_was_using():
    script = """
        db = warplog.Database(".functor f(x: number): number .decl a, b(x: number) b(@f(1)).", device="cpu")
        entered, forked = threading.Event(), threading.Event()
        db.register_functor("f", lambda x: (entered.set(), forked.wait(), x)[2])
        thread = threading.Thread(target=db.run)
        thread.start()
        entered.wait()
        in_child(lambda: use(db), lambda: use(warplog.Database(PROGRAM, device="cpu")))
        forked.set()
        thread.join()
        print(list(db["b"]))
    """
    assert play(script) == ["refused", "cpu 40000", "[(1,)]"]


SLOW_DRIVER = """
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int access(const char* path, int mode) { return strcmp(path, "/dev/nvidiactl") ? syscall(SYS_access, path, mode) : 0; }
static int stall(void) {
  if (fork() == 0) { execlp("touch", "touch", getenv("OPENING"), NULL); _exit(1); }
  for (;;) pause();
}
int cuInit(void) { return stall(); }
int cuDriverGetVersion(void) { return stall(); }
int cuGetProcAddress_v2(void) { return stall(); }
"""


@pytest.mark.parametrize(("device", "outcome"), [("auto", "cpu 40000"), ("gpu", "refused")])
def test_a_child_does_not_wait_for_a_gpu_that_its_parent_was_opening(tmp_path, device, outcome):
    if (
        "CPU back end only"
        in subprocess.run([os.environ["WARPLOG"], "--version"], capture_output=True, text=True).stdout
    ):
        pytest.skip("needs the GPU back end")
    driver = tmp_path / "libcuda.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", driver], input=SLOW_DRIVER, text=True, check=True)
    script = f"""
        db = warplog.Database(PROGRAM, device="{device}")
        while not os.path.exists(os.environ["OPENING"]):
            time.sleep(0.01)
        in_child(lambda: use(db), lambda: use(warplog.Database(PROGRAM, device="{device}")))
        in_child()
        os._exit(0)
    """
    environment = {"LD_PRELOAD": str(driver), "LD_LIBRARY_PATH": str(tmp_path), "OPENING": str(tmp_path / "opening")}
    assert play(script, **environment) == [outcome, outcome]


@pytest.mark.gpu
def test_a_child_leaves_its_parents_gpu_alone():
    script = """
        db = warplog.Database(PROGRAM, device="gpu")
        print(use(db), flush=True)
        tensors = [db["b"].tensor()]
        in_child(lambda: use(db), lambda: use(warplog.Database(PROGRAM)), tensors.clear)
        print(use(db))
    """
    assert play(script) == ["gpu 40000", "refused", "cpu 40000", "None", "gpu 40000"]


def test_a_child_forked_during_a_write_to_sqlite_is_told_so(tmp_path):
    script = """
        os.chdir(os.environ["FOLDER"])
        def write():
            own = warplog.Database('.decl e(x: number) e(1). .output e(IO=sqlite, dbname="k.db")', device="cpu")
            own.run()
            own.write_outputs(".")
            return "written"
        db = None
        write()
        in_child(write)
        # A reader keeps the write from ending.
        reader = sqlite3.connect("k.db")
        reader.executescript("BEGIN; SELECT * FROM e")
        (writer := threading.Thread(target=write)).start()
        while not os.path.exists("k.db-journal"):
            time.sleep(0.005)
        in_child(write)
        reader.close()
        writer.join()
    """
    assert play(script, FOLDER=str(tmp_path)) == ["written", "refused"]
