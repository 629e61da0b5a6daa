"""Databases that the application, or another program, uses too."""

import contextlib
import sqlite3
import subprocess
import sys
import threading

import pytest

import warplog


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The application's connection to app.db, in the current directory."""
    monkeypatch.chdir(tmp_path)
    with contextlib.closing(sqlite3.connect("app.db", isolation_level=None, check_same_thread=False)) as connection:
        connection.executescript("CREATE TABLE item (x); INSERT INTO item VALUES (1)")
        yield connection


def read(name="item", kind="number", parameters='IO=sqlite, filename="app.db"'):
    database = warplog.Database(f".decl {name}(x: {kind}) .input {name}({parameters})", device="cpu")
    database.load_inputs(".")
    database.run()
    return list(database[name])


def write(*names, file="app.db"):
    program = "".join(f'.decl {n}(x: number) {n}(7). .output {n}(IO=sqlite, filename="{file}")\n' for n in names)
    database = warplog.Database(program, device="cpu")
    database.run()
    database.write_outputs(".")


def in_another_process(sql):
    script = "import sqlite3, sys; c = sqlite3.connect('app.db', 0); print(*c.execute(sys.argv[1])); c.close()"
    result = subprocess.run([sys.executable, "-c", script, sql], capture_output=True, text=True, check=False)
    return result.stdout + result.stderr


def read_as_text():
    with pytest.raises(warplog.InputError):
        read(parameters='filename="app.db"')


@pytest.mark.parametrize("use", [read, lambda: write("r"), read_as_text])
def test_later_commits_to_the_log_are_seen(own, use):
    own.executescript("PRAGMA journal_mode = WAL; INSERT INTO item VALUES (2)")
    use()
    assert in_another_process("SELECT * FROM item") == "(1,) (2,)\n"
    own.execute("INSERT INTO item VALUES (3)")
    assert in_another_process("SELECT * FROM item") == "(1,) (2,) (3,)\n"


def test_an_open_transaction_keeps_its_lock(own):
    own.executescript("BEGIN IMMEDIATE; INSERT INTO item VALUES (2)")
    assert read() == [(1,)]
    assert "locked" in in_another_process("BEGIN IMMEDIATE")


@pytest.mark.parametrize("lock", ["BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM item"])
def test_a_lock_is_waited_for(own, lock):
    for use in (read, lambda: write("r")):
        own.executescript(lock)
        release = threading.Timer(0.1, own.execute, ["COMMIT"])
        release.start()
        use()
        release.join()
    assert read("r") == [(7,)]


def test_a_name_may_be_a_uri(own, tmp_path):
    write("r", "s", file="file:new%20one.db?mode=rwc")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["app.db", "new one.db"]
    assert read("s", parameters='IO=sqlite, filename="file:new%20one.db?mode=ro"') == [(7,)]
    with pytest.raises(warplog.OutputError, match="names no file"):
        write("r", file="file::memory:")


def test_names_that_differ_in_case_are_refused(own):
    with pytest.raises(warplog.OutputError, match="case"):
        write("edge", "Edge")
    write("edge")
    with pytest.raises(warplog.OutputError, match="case"):
        write("Edge")
    assert read("edge") == [(7,)]


@pytest.mark.parametrize("definition", ["TABLE _price AS SELECT 3 AS x", "VIEW price AS SELECT 3 AS x"])
def test_the_users_tables_and_views_are_not_replaced(own, definition):
    own.execute(f"CREATE {definition}")
    with pytest.raises(warplog.OutputError, match="not an earlier output"):
        write("price")
    assert own.execute(f"SELECT * FROM {definition.split()[1]}").fetchall() == [(3,)]


@pytest.mark.parametrize("definition", ["TABLE", "VIEW"])
def test_an_integer_is_a_number_beside_a_table_with_an_underscore(own, definition):
    write("r")
    own.executescript(f"CREATE TABLE _price AS SELECT 3 AS x; CREATE {definition} price AS SELECT * FROM _price")
    assert read("price", "float") == [(3.0,)]


@pytest.mark.parametrize("query", ["", "?mode=rwc", "?mode=rwc#part", "?cache=private&mode=rwc"])
def test_reading_a_uri_creates_nothing(own, tmp_path, query):
    assert read(parameters=f'IO=sqlite, dbname="file:app.db{query}"') == own.execute("SELECT x FROM item").fetchall()
    with pytest.raises(warplog.InputError):
        read(parameters=f'IO=sqlite, dbname="file:nope.db{query}"')
    assert not (tmp_path / "nope.db").exists()
