"""Installs the library in each way that users can, and runs the examples against it."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/embedding"
EXPECTED = (EXAMPLE / "expected.txt").read_text()
BUILD = ROOT / os.environ.get("WARPLOG_BUILD_DIR", "build")
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
CMAKE = Path(CACHE["CMAKE_COMMAND"])
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")


def run(*command, cwd=None):
    environment = {**os.environ, "PATH": f"{os.environ['PATH']}:{CMAKE.parent}", "CMAKE_EXECUTABLE": str(CMAKE)}
    environment.pop("PYTHONPATH", None)
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def configure(source, build, *options):
    run(CMAKE, "-S", source, "-B", build, "-GNinja", f"-DCMAKE_CXX_COMPILER={CACHE['CMAKE_CXX_COMPILER']}", *options)


def assert_stands_alone(prefix, binaries):
    """They load nothing from outside the prefix but the C and C++ runtimes, and look for nothing in the checkout."""
    assert binaries
    for binary in binaries:
        for name, path in re.findall(r"(\S+) => (\S+)", run("ldd", binary)):
            assert SYSTEM_LIBRARY.match(name) or Path(path).is_relative_to(prefix), f"{binary} loads {name} from {path}"
        assert str(ROOT) not in run("readelf", "--dynamic", binary)


def assert_has_licenses(folder, *more):
    """Each library that the command was linked with, each header-only one, and any more."""
    archives = re.findall(r"/lib([\w-]+)\.a\b", run("ninja", "-C", BUILD, "-t", "commands", "-s", "bin/warplog"))
    projects = {"antlr4-runtime": "antlr4", "sqlite3": "sqlite", "tinfo": "ncurses", "z": "zlib"}
    projects |= {name: f"lib{name}" for name in ("bsd", "edit", "ffi", "md")}
    projects |= dict.fromkeys(("cudadevrt", "cudart_static"), "cuda-runtime")
    foreign = {name for name in archives if not re.fullmatch("warplog_.*|dl|pthread|rt", name)}
    assert "re2" in foreign
    names = {"abseil" if name.startswith("absl") else projects.get(name, name) for name in foreign}
    names |= {"arrow", "cli11", "fmt", "libstdc++", "nanoarrow", "nlohmann_json", "serd", "taskflow", *more}
    if "cuda-runtime" in names:
        names |= {"cub", "libcudacxx", "nvtx", "thrust"}
    for name in names:
        assert re.search(
            "permission|redistribut|public.domain|grant", (folder / f"{name}.txt").read_text(errors="replace"), re.I
        ), name


def assert_stands_in_for_souffle(home, folder):
    """What it generates must load the library of the same installation."""
    souffle = Path(run(home / "bin/warplog", "--souffle-prefix").strip())
    assert souffle.is_relative_to(home)
    assert not (home / "bin/souffle").exists()
    assert not (home / "include/souffle").exists()
    (folder / "one.dl").write_text(".decl one(x: number) .printsize one one(1).")
    run(souffle / "bin/souffle", "one.dl", "-g", "one.cpp", cwd=folder)
    assert f'"{home}/' in (folder / "one.cpp").read_text()
    run(CACHE["CMAKE_CXX_COMPILER"], "-std=c++17", f"-I{souffle}/include", "one.cpp", "-o", "one", cwd=folder)
    assert run(folder / "one") == "one\t1\n"


def assert_has_modules(home, folder):
    """The command finds them, and they need nothing from outside."""
    (folder / "formats.dl").write_text(
        '.decl t(s: symbol, p: symbol, o: symbol) t("_:s", "<a:p>", "_:o"). .output t(IO=parquet) .output t(IO=rdf)'
    )
    run(home / "bin/warplog", "formats.dl", cwd=folder)
    assert (folder / "t.parquet").read_bytes().startswith(b"PAR1")
    assert (folder / "t.nt").read_text() == "_:s <a:p> _:o .\n"
    modules = list(home.rglob("libwarplog_*.so"))
    assert_stands_alone(home, modules)
    assert not any(file.is_symlink() for file in modules[0].parent.iterdir())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """CPack runs `cmake --install`, and unpacking its archive moves what that made."""
    folder = tmp_path_factory.mktemp("archive")
    run(CACHE["CMAKE_CPACK_COMMAND"], "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (archive,) = folder.glob("*.tar.gz")
    with tarfile.open(archive) as contents:
        contents.extractall(folder, filter="data")
    shutil.rmtree(folder / "_CPack_Packages")
    return folder / archive.name.removesuffix(".tar.gz")


def test_find_package(prefix, tmp_path):
    configure(EXAMPLE, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", tmp_path)
    assert run(tmp_path / "routes") == EXPECTED
    assert_stands_alone(prefix, [tmp_path / "routes", prefix / "bin/warplog"])
    assert not any(str(ROOT) in file.read_text() for file in prefix.rglob("*.cmake"))


@pytest.mark.parametrize(("version", "is_found"), [("0.1", True), ("0.1.0", True), ("0.2", True), ("1.0", False)])
def test_find_package_serves_earlier_versions(prefix, tmp_path, version, is_found):
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(host NONE)\nfind_package(warplog {version} QUIET)\n"
        'if(TARGET warplog::warplog)\n  file(TOUCH "${PROJECT_BINARY_DIR}/found")\nendif()\n'
    )
    configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert (tmp_path / "build/found").exists() == is_found


def test_the_archive_has_the_licenses_of_what_it_links(prefix):
    assert_has_licenses(prefix / "share/doc/warplog/licenses")


def test_the_archive_stands_in_for_souffle(prefix, tmp_path):
    assert_stands_in_for_souffle(prefix, tmp_path)


def test_the_archive_has_the_modules(prefix, tmp_path):
    assert_has_modules(prefix, tmp_path)


def test_the_library_exports_only_its_interface(prefix):
    (library,) = prefix.rglob("libwarplog.so")
    names = run("nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library).splitlines()
    assert any(name.startswith("warplog::Database::run") for name in names)
    assert [name for name in names if not re.match(r"([a-z ]+ for )?warplog::(?![a-z_]+::)", name)] == [
        "warplog_library"
    ]


def test_add_subdirectory_compiles_the_example(tmp_path):
    """Linking it would compile the engine again."""
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.28)\nproject(host CXX)\n"
        f'add_subdirectory("{ROOT}" engine)\nadd_subdirectory("{EXAMPLE}" example)\n'
    )
    build = tmp_path / "build"
    configure(tmp_path, build)
    run(CMAKE, "--build", build, "--target", "example/CMakeFiles/routes.dir/routes.cpp.o")
    assert "engine/lib/libwarplog.so" in run("ninja", "-C", build, "-t", "query", "example/routes")


def test_wheel(tmp_path):
    # With the same flags, in a folder beside the build's, the compiler cache has every object.
    shared = [
        "CXX_COMPILER",
        "CXX_FLAGS_RELEASE",
        "CUDA_FLAGS_RELEASE",
        "CUDA_ARCHITECTURES",
        "COMPILE_WARNING_AS_ERROR",
    ]
    names = [*(f"CMAKE_{name}" for name in shared), "WARPLOG_WITH_CUDA"]
    settings = [f"-Ccmake.define.{name}={CACHE[name]}" for name in names if name in CACHE]
    with tempfile.TemporaryDirectory(prefix="build-", dir=BUILD.parent) as build:
        pip_wheel = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps"]
        run(*pip_wheel, ROOT, "--wheel-dir", tmp_path, f"-Cbuild-dir={build}", *settings)

    home = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", home)
    run(sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-index", *tmp_path.glob("*.whl"))
    assert run(home / "bin/python", EXAMPLE / "routes.py", cwd=tmp_path) == EXPECTED
    version = run(home / "bin/python", "-c", "import importlib.metadata as m; print(m.version('warplog'))").strip()
    assert version in run(home / "bin/warplog", "--version")
    (package,) = home.glob("lib/*/site-packages/warplog")
    assert {"py.typed", "_native.pyi"} <= {file.name for file in package.iterdir()}
    assert_has_licenses(package / "licenses", "nanobind", "robin-map")
    assert_stands_in_for_souffle(home, tmp_path)
    assert_has_modules(home, tmp_path)
    assert_stands_alone(home, [home / "bin/warplog", *package.glob("*.so")])
