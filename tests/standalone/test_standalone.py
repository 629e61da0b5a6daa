"""warplog in Soufflé's place: `bin/souffle`, executables, and generated C++ with its drivers."""

import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
WARPLOG = os.environ["WARPLOG"]
PREFIX = Path(subprocess.check_output([WARPLOG, "--souffle-prefix"], text=True).strip())
SOUFFLE = PREFIX / "bin/souffle"
CXX = [os.environ.get("CXX", "c++"), "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{PREFIX}/include"]
TWICE = (
    ".functor twice(x: number): number .decl n(x: number) .input n .decl r(x: number) .output r r(@twice(x)) :- n(x)."
)


def run(*command, status=0, cwd=None, stdin="", **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    assert status != 0 or done.stderr == ""
    return done.stdout if status == 0 else done.stderr


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def build_library(name):
    run("cc", "-shared", "-fPIC", write(f"{name}.c", "long twice(long x) { return 2 * x; }"), "-o", name)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WARPLOG_DEVICE", os.environ.get("WARPLOG_DEVICE", "cpu"))
    write("in/edge.facts", "a\tb\nb\tc\n")
    write("in/given.facts", "2\t1\t0.5\t[n, 8]\t$Red\n")
    write("in/n.facts", "21\n")
    Path("out").mkdir()


def assert_has_graph_outputs():
    assert Path("out/path.csv").read_text() == "a\tb\na\tc\nb\tc\n"
    assert Path("out/made.csv").read_text() == "[n!, 4]\n"


def test_version():
    lines = run(SOUFFLE, "--version").splitlines()
    assert lines[1:3] == ["Version: 2.5", "Word size: 64 bits"]
    assert run(WARPLOG, "--version").strip() in lines[0]


def test_a_lone_command_says_that_it_has_no_prefix():
    shutil.copy(WARPLOG, "out")
    assert "libexec/warplog/bin/souffle" in run("out/warplog", "--souffle-prefix", status=1)


def test_souffle_warns_only_when_asked():
    flags = [HERE / "graph.dl", "--fact-dir=in", "--output-dir=out", "-M", ""]
    assert run(SOUFFLE, *flags, WARPLOG_DEVICE="", CUDA_VISIBLE_DEVICES="") == "any\t1\n"
    assert_has_graph_outputs()
    assert b"dead" in subprocess.run([SOUFFLE, "-W", "all", *flags], capture_output=True, check=True).stderr
    assert "error" in run(SOUFFLE, HERE / "graph.dl", status=1)


def test_souffle_accepts_a_plan_without_recursion():
    write("plan.dl", ".decl a(x: number) a(1). .decl b(x: number) .printsize b b(x + 1) :- a(x). .plan 0: (1)")
    assert "only a recursive rule" in run(WARPLOG, "plan.dl", status=1)
    assert run(SOUFFLE, "plan.dl") == "b\t1\n"
    run(SOUFFLE, "-o", "made", "plan.dl")
    assert run("./made") == "b\t1\n"


def test_an_executable_needs_none_of_its_sources():
    write(
        "src/main.dl", '#include "macros.dl"\n.include "a.dl" .include "a.dl" r(LOW). r(HIGH).\n  r(1 / x) :- n(x).\n'
    )
    write("src/macros.dl", "#define HIGH 9\n")
    write("src/a.dl", '.once\n.decl n(x: number) .input n\n.include "b.dl" // no line end')
    write("more/b.dl", ".decl r(x: number) .output r")
    run(SOUFFLE, "-M", "LOW=7", "-o", "made", "src/main.dl", "-Imore", PATH="")
    assert not Path("r.csv").exists()
    shutil.rmtree("src")
    shutil.rmtree("more")
    shutil.move("made", "out/souffle")
    run("./souffle", "--facts=../in", "--output=.", "-j2", cwd="out")
    assert Path("out/r.csv").read_text() == "0\n7\n9\n"
    write("n.facts", "0\n")
    assert "src/main.dl:3:" in run("out/souffle", status=1)
    assert "--facts" in run("out/souffle", "-h")
    assert "other.dl" in run("out/souffle", "other.dl", status=2)


@pytest.mark.parametrize(("library", "flags"), [("lib/libmine.so", ["-lmine", "-L", "lib"]), ("./libfunctors.so", [])])
def test_an_executable_remembers_its_libraries(library, flags):
    build_library(library)
    run(SOUFFLE, *flags, "-o", "made", write("twice.dl", TWICE))
    run("../made", "-F../in", cwd="out")
    assert Path("out/r.csv").read_text() == "42\n"
    shutil.move(library, "in")
    assert "twice" in run("./made", "-Fin", status=1)
    run("./made", "-Fin", "-Lin")
    run("./made", "-Fin", LD_LIBRARY_PATH="in")


def test_an_executable_remembers_its_folders_and_profile():
    run(SOUFFLE, "-o", "made", HERE / "graph.dl", "-Fin", "-Dout", "-pfirst.json", "-rreport.html", "-j4")
    run("./made")
    assert_has_graph_outputs()
    run("./made", "-psecond.json")
    assert json.loads(Path("first.json").read_text()).keys() == json.loads(Path("second.json").read_text()).keys()


def test_an_executable_opens_the_repl_for_provenance():
    run(SOUFFLE, "-o", "made", HERE / "graph.dl", "--provenance=explain")
    write("in/unread.facts", "")
    assert 'edge("b", "c")' in run("./made", "-Fin", "-Dout", stdin='.why path("a", "c")\n')


def test_the_flag_beats_the_variable_which_beats_what_is_remembered(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run(SOUFFLE, "--device=gpu", "-o", "made", HERE / "graph.dl", "-Fin", "-Dout")
    assert "GPU" in run("./made", status=1, WARPLOG_DEVICE="")
    run("./made", WARPLOG_DEVICE="cpu")
    run("./made", "--device=cpu", WARPLOG_DEVICE="gpu")
    assert "GPU" in run(WARPLOG, HERE / "graph.dl", "-wFin", status=1, WARPLOG_DEVICE="gpu")
    assert "WARPLOG_DEVICE" in run("./made", status=2, WARPLOG_DEVICE="tpu")


def test_many_run_at_once_in_a_limited_address_space():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (50 * 10**9,) * 2)

    run(SOUFFLE, "-o", "made", HERE / "graph.dl", "-Fin", "-Dout", "--device=auto")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    processes = [subprocess.Popen("./made", preexec_fn=limit, env={}, **pipes) for _ in range(8)]
    assert [(*process.communicate(), process.wait()) for process in processes] == [(b"any\t1\n", b"", 0)] * 8
    assert_has_graph_outputs()


@pytest.mark.parametrize("flag", ["-o", "-g", "-G"])
def test_a_faulty_program_generates_nothing(flag):
    assert "bad.dl:1:" in run(SOUFFLE, flag, "out/made", write("bad.dl", ".decl a(x: number) a(y)."), status=1)
    assert list(Path("out").iterdir()) == []
    assert "needs a program" in run(SOUFFLE, flag, "made", status=2)


def test_wrong_targets():
    assert "replace the program" in run(SOUFFLE, "-o", "twice.dl", write("twice.dl", TWICE), status=2)
    assert "absent/made" in run(SOUFFLE, "-o", "absent/made", "twice.dl", status=1)
    assert "is for a run" in run(SOUFFLE, "-o", "made", "--timeout=5", "twice.dl", status=2)
    assert "C++ name" in run(SOUFFLE, "-g", "made.cpp", "-N", "a b", "twice.dl", status=2)


def test_a_damaged_executable_says_so():
    run(SOUFFLE, "-o", "made", write("twice.dl", TWICE))
    Path("made").write_bytes(Path("made").read_bytes().replace(b".input n .decl r", b""))
    assert "damaged" in run("./made", status=1)


@pytest.mark.parametrize(("target", "name"), [("1my-p.x.cpp", "_my_p"), ("out/plain", "plain")])
def test_the_factory_is_named_after_the_file(target, name):
    run(SOUFFLE, "-g", target, HERE / "graph.dl")
    assert f'("{name}")' in Path(target.removesuffix(".cpp") + ".cpp").read_text()


def test_generated_main():
    build_library("lib/libfunctors.so")
    facts = "".join(f"n({number}).\n" for number in range(20000))
    run(SOUFFLE, "-g", "made.cpp", "-Llib", write("twice.dl", TWICE + facts))
    run(*CXX, "made.cpp", "-o", "made")
    run("../made", "--facts=../in", "-j", "auto", cwd="out")
    assert Path("out/r.csv").read_text().split() == [str(2 * number) for number in range(20000)]
    assert "n.facts" in run("./made", status=1)
    assert "absent.so" in run("./made", status=1, WARPLOG_LIBRARY="./absent.so")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    """With the command lines of cclyzer++ and ddisasm. One translation unit compiles in a third of the time."""
    folder = tmp_path_factory.mktemp("driver")
    tuning = ["-PSIPS:max-bound", "--disable-transformers=ExpandEqrelsTransformer", "-jauto"]
    run(SOUFFLE, HERE / "graph.dl", *tuning, "-g", "graph.cpp", cwd=folder)
    run(SOUFFLE, HERE / "numbers.dl", "-G", "numbers.staging/", "-MARCH_AMD64", "--profile=", "-N", "a::b", cwd=folder)
    sources = ["graph.cpp", "numbers.staging/Sf_numbers.cpp", HERE / "driver.cpp"]
    write(folder / "all.cpp", "".join(f'#include "{source}"\n' for source in sources))
    run(*CXX, "-fopenmp", "-D__EMBEDDED_SOUFFLE__", "-DUSE_LIBZ", "all.cpp", "-o", "driver", cwd=folder)
    return folder / "driver"


def test_relations_and_their_attributes(driver):
    assert run(driver, "describe").splitlines() == [
        "edge<s:Node,s:Node> given<i:number,u:unsigned,f:float,r:Pair,+:Colour> unread<i:number> ",
        "reach<s:Node,s:Node> ",
        "any<> made<r:Pair> path<s:Node,s:Node> ",
        "to 1",
    ]


def test_a_run_starts_from_what_has_not_been_purged(driver):
    lines = ["| 1 0", "ab | 1 1", "ab ac bc | 2 3", "ab ac bc cd | 0 0", "| 0 0", "10"]
    assert run(driver, "run_again").splitlines() == lines


def test_values_and_tables(driver):
    assert run(driver, "values") == "n!-3 n!4 (-4 2 -2.5)(-4 2 -1.5)(-4 2 2)(3 1 0.5) 5\n"


def test_files(driver):
    Path("changed").mkdir()
    printed = run(driver, "files")
    assert printed.startswith("any\t1\nany\t1\n---------------\nedge\n===============\nx\ty\n===============\n")
    assert_has_graph_outputs()
    assert Path("changed/path.csv").read_text() == "A\tfirst\na\tb\na\tc\nb\tc\n"
    assert "reach" in Path("profile.json").read_text()


def test_failures_are_exceptions_and_lose_nothing(driver):
    printed = run(driver, "failures")
    assert "absent/edge.facts" in printed
    assert "graph.dl:17:" in printed
    assert printed.endswith("ab | 1 1\n")


def test_many_rows_and_linked_functors(driver):
    assert run(driver, "many") == '100000 100000 42 a??/"\\é!\n'


def test_a_value_of_the_wrong_kind_aborts(driver):
    assert "of this kind" in run(driver, "wrong_kind", status=-signal.SIGABRT)


def test_a_library_of_another_version_is_refused(driver):
    source = 'const char* library[] = {"0.0.1"}; void* warplog_library(void) { return library; }'
    run("cc", "-shared", "-fPIC", write("old.c", source), "-o", "old.so")
    assert "./old.so is of another version, 0.0.1" in run(driver, "describe", status=1, WARPLOG_LIBRARY="./old.so")


@pytest.mark.parametrize(
    ("header", "uses"),
    [
        ("SouffleInterface.h", "std::atomic<int> a; std::mutex m; auto r = std::sqrt(omp_get_max_threads());"),
        ("CompiledSouffle.h", "std::queue<std::variant<int>> q; std::filesystem::path p; int n = INT_MAX - SIGINT;"),
        (
            "utility/MiscUtil.h",
            "std::istream_iterator<int> i; souffle::microseconds f() { UNREACHABLE_BAD_CASE_ANALYSIS }",
        ),
    ],
)
def test_a_header_brings_what_users_count_on(header, uses):
    run(*CXX, "-fopenmp", "-fsyntax-only", write("user.cpp", f"#include <souffle/{header}>\n{uses}\n"))


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ('["a", ["b", nil]], $Box(1.5, $Red()), $Green()', None),
        ("nil, $Line(7), $Red()", None),
        ('as(strlen("long"), List), $Dot(), as(strlen("long"), Colour)', "[?], $Dot(), ?"),
        ('["a", ' * 20 + "nil" + "]" * 20 + ", $Dot(), $Red()", '["a", ' * 16 + "..." + "]" * 16 + ", ..., ..."),
    ],
)
def test_a_crash_shows_records_by_their_content(arguments, shown):
    source = write("crash.c", "#include <stdlib.h>\nlong crash(void) { abort(); }")
    run("cc", "-shared", "-fPIC", source, "-o", "libfunctors.so")
    program = f"""
        .type List = [head: symbol, tail: List]
        .type Colour = Red {{}} | Green {{}}
        .type Shape = Dot {{}} | Line {{length: unsigned}} | Box {{side: float, colour: Colour}}
        .functor crash(list: List, shape: Shape, colour: Colour): number stateful
        .decl r(x: number) .output r
        r(@crash({arguments}))."""
    assert f"@crash({shown or arguments}) crashed" in run(SOUFFLE, write("p.dl", program), status=-signal.SIGABRT)
