import gzip
import shutil
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import COMMAND, TYPES, command

import warplog
from warplog import Branch, InputError, OutputError, ProgramError

EDGE = "a: number, b: symbol"


def loaded(folder, columns, parameters="", device="cpu"):
    program = f"{TYPES} .decl t({columns}) .input t(IO=parquet{parameters})"
    database = warplog.Database(program, device=device, silenced_warnings=["all"])
    database.load_inputs(folder)
    return list(database["t"])


def write(folder, columns, rows, parameters="", device="cpu"):
    program = f"{TYPES} .decl t({columns}) .output t(IO=parquet{parameters})"
    database = warplog.Database(program, device=device, silenced_warnings=["all"])
    database.insert("t", rows)
    database.run()
    database.write_outputs(folder)


def test_every_type_is_written_sorted_and_reads_back(tmp_path, device):
    columns = "n: number, u: unsigned, x: float, s: symbol, l: List, shape: Shape"
    rows = [
        (-(2**63), 2**64 - 1, 0.1, 'é\t"\n', None, Branch("Dot")),
        (7, 0, float("inf"), "", ('a, "]\\', ("b", None)), Branch("Named", "x)", ("y", None))),
        (8, 1, -2.5, "z", None, Branch("Circle", 1e-7)),
    ]
    write(tmp_path, columns, rows[::-1], device=device)
    table = pq.read_table(tmp_path / "t.parquet")
    assert table.schema.types == [pa.int64(), pa.uint64(), pa.float64(), *[pa.string()] * 3]
    assert pl.read_parquet(tmp_path / "t.parquet", columns=["n", "u", "x", "s"]).rows() == [row[:4] for row in rows]
    assert loaded(tmp_path, columns, device=device) == rows


@pytest.mark.parametrize("count", [0, 300_000])
def test_row_groups(tmp_path, count):
    write(tmp_path, "n: number", range(count))
    assert pq.read_table(tmp_path / "t.parquet")["n"].to_pylist() == list(range(count))
    assert pq.read_metadata(tmp_path / "t.parquet").num_row_groups == -(-count // 2**17)
    assert len(loaded(tmp_path, "n: number")) == count


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_every_codec_is_read(tmp_path, codec):
    pq.write_table(pa.table({"b": ["x", "y"], "a": [1, 2]}), tmp_path / "t.parquet", compression=codec)
    assert loaded(tmp_path, EDGE) == [(1, "x"), (2, "y")]


@pytest.mark.parametrize(
    "save",
    [
        lambda columns, file: pq.write_table(pa.table(columns), file),
        lambda columns, file: pq.write_table(pa.table(columns), file, use_deprecated_int96_timestamps=True),
        lambda columns, file: pq.write_table(
            pa.table(columns), file, store_schema=False, store_decimal_as_integer=True
        ),
        lambda columns, file: pl.DataFrame(columns).write_parquet(file),
        lambda columns, file: pd.DataFrame(columns, index=["row"]).astype({"s": "category"}).to_parquet(file),
    ],
    ids=["pyarrow", "int96", "plain", "polars", "pandas"],
)
def test_files_as_tools_save_them(tmp_path, save):
    columns = {"d": [date(1970, 1, 3)], "t": [datetime(9999, 12, 31)], "p": [Decimal("1.50")], "s": ["x"]}
    save(columns, tmp_path / "t.parquet")
    expected = (2, 253_402_214_400 * 10**6, 150, "x")
    assert loaded(tmp_path, "day: number, at: number, cents: number, name: symbol") == [expected]


@pytest.mark.parametrize("columns", ["id:name", "3:1", "id:1"])
def test_columns_are_picked(tmp_path, columns):
    table = pa.table({"nested": [{"p": [1], "q": 2}], "name": ["x"], "empty": [None], "id": [5]})
    pq.write_table(table, tmp_path / "t.parquet")
    assert loaded(tmp_path, EDGE, f', columns="{columns}"') == [(5, "x")]
    assert loaded(tmp_path, "a: number, b: number", ', columns="id:id"') == [(5, 5)]
    with pytest.raises(InputError, match=r"t\.parquet: .*expected 2 columns, found 4 \(nested, name, empty, id\)"):
        loaded(tmp_path, EDGE)
    with pytest.raises(InputError, match='no column is named "Id"'):
        loaded(tmp_path, EDGE, ', columns="Id:name"')
    with pytest.raises(InputError, match="no column 4"):
        loaded(tmp_path, EDGE, ', columns="4:1"')


def test_a_column_that_misses_its_namesake_is_told(tmp_path):
    pq.write_table(pa.table({"to": [1], "source": [2]}), tmp_path / "e.parquet")
    (tmp_path / "p.dl").write_text(".decl e(from: number, to: number) .input e(IO=parquet) .output e(IO=parquet)")
    result = command(tmp_path, "-D", "-", "p.dl")
    assert "from\tto\n===============\n1\t2\n" in result.stdout
    assert "the column to goes to from of e by position" in result.stderr


def test_a_directive_without_io_is_told_of_it(tmp_path):
    write(tmp_path, EDGE, [(1, "x")])
    database = warplog.Database(f'.decl t({EDGE}) .input t(filename="t.parquet") .output t', device="cpu")
    with pytest.raises(InputError, match="read it with IO=parquet"):
        database.load_inputs(tmp_path)


def test_nulls(tmp_path):
    pq.write_table(pa.table({"a": [1, 2, 3], "b": ["x", "y", None]}), tmp_path / "t.parquet", row_group_size=1)
    with pytest.raises(InputError, match=r"t\.parquet: error: t: row 3: column 2 \(b\): expected a value, found null"):
        loaded(tmp_path, EDGE)
    assert loaded(tmp_path, EDGE, ", nulls=skip") == [(1, "x"), (2, "y")]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "it is empty"),
        (lambda data: b"1\tx\n", "not a Parquet file"),
        (lambda data: data[:-9], "cut short"),
        (lambda data: data[:4] + data[-8:], "footer"),
        (lambda data: data[:2000] + b"\xff" * 8 + data[2008:], "checksum"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, spoil, message):
    write(tmp_path, EDGE, [(n * n, "x") for n in range(1000)])
    file = tmp_path / "t.parquet"
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(InputError, match=rf"t\.parquet: error: .*{message}"):
        loaded(tmp_path, EDGE)


@pytest.mark.parametrize(
    ("columns", "parameters", "message"),
    [("", "", "one or more columns"), (EDGE, ", nulls=drop", "nor skip"), (EDGE, ', columns="a"', "each of the 2")],
)
def test_a_wrong_directive_is_refused(tmp_path, columns, parameters, message):
    with pytest.raises(ProgramError, match=message):
        loaded(tmp_path, columns, parameters)


def test_a_failed_output_leaves_the_earlier_file(tmp_path):
    write(tmp_path, EDGE, [(1, "x")])
    with pytest.raises(OutputError, match=r"t\.parquet: expected text in UTF-8"):
        write(tmp_path, EDGE, [(2, b"\xff")])
    assert [file.name for file in tmp_path.iterdir()] == ["t.parquet"]
    assert loaded(tmp_path, EDGE) == [(1, "x")]


def test_the_repl_goes_by_the_name(tmp_path):
    pq.write_table(pa.table({"n": [1], "x": [0.5], "s": ["a"]}), tmp_path / "in.PQ")
    entries = ".import e in.PQ\n.export e out.parquet.gz\n.import f out.parquet.gz\n?- f(n, x, s).\n"
    result = command(tmp_path, "-i", entries=entries)
    assert (result.stdout, result.stderr) == ("1\t0.5\ta\n", "")
    assert gzip.decompress((tmp_path / "out.parquet.gz").read_bytes()).startswith(b"PAR1")


@pytest.mark.parametrize("medium", ["parquet", "rdf"])
def test_a_lone_command_says_what_to_install(tmp_path, medium):
    lone = shutil.copy(COMMAND, tmp_path)
    (tmp_path / "p.dl").write_text(
        f'.decl t(s: symbol, p: symbol, o: symbol) t("_:a", "<a:p>", "_:b"). .output t(IO={medium})'
    )
    words = [lone, "--device", "cpu", "p.dl"]
    result = subprocess.run(words, cwd=tmp_path, env={}, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert f"needs the module libwarplog_{medium}.so" in result.stderr
    assert not list(tmp_path.glob("t.*"))
    subprocess.run(words, cwd=tmp_path, env={"WARPLOG_MODULES": f"{warplog.__path__[0]}/lib/warplog"}, check=True)
    assert list(tmp_path.glob("t.*"))


def test_pyarrow_can_be_imported_after_the_module(tmp_path):
    script = """if True:
        import warplog
        database = warplog.Database(".decl t(n: number) t(7). .output t(IO=parquet)", device="cpu")
        database.run()
        database.write_outputs()
        import pyarrow.parquet
        print(pyarrow.parquet.read_table("t.parquet").to_pydict())
    """
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "{'n': [7]}\n"
