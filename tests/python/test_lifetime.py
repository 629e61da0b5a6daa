import gc
import subprocess
import sys
import weakref
from pathlib import Path

from support import CLOSURE

import warplog

PROGRAM = CLOSURE + ".functor twice(n: number): number\n.decl doubled(n: number)\ndoubled(@twice(x)) :- edge(x, _)."


def cycle(device):
    """Make a database that its own callbacks refer to, and use it."""
    database = warplog.Database(PROGRAM, device=device)
    database.register_functor("twice", lambda n: database and 2 * n)
    database.set_debug_listener(lambda event: database and event.tensor())
    database.set_debug_state("doubled")
    database.insert("edge", [(n, n + 1) for n in range(20)])
    assert database.run().status == "converged"
    assert len(database.query("path(a, x)", a=0)) == 20
    database["path"].__dlpack__()
    database["path"].__arrow_c_stream__()
    return weakref.ref(database)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def growth(device, measure):
    def after(cycles):
        for _ in range(cycles):
            database = cycle(device)
            gc.collect()
            assert database() is None
        return measure()

    # The collector need not walk the test runner's own objects each time.
    gc.freeze()
    try:
        warm = after(100)
        return after(1000) - warm
    finally:
        gc.unfreeze()


def test_a_thousand_databases_leave_host_memory_flat(device):
    assert growth(device, resident_bytes) < 4 << 20


def test_python_exits_cleanly_while_a_daemon_thread_queries():
    script = f"""
import threading, warplog
database = warplog.Database({CLOSURE!r}, device="cpu")
database.run()
query, started = database.prepare("edge(a, x)", "a"), threading.Event()
def ask():
    while True:
        query.run(1)
        started.set()
threading.Thread(target=ask, daemon=True).start()
started.wait()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
