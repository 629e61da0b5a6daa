"""What a build chooses on machines unlike this one, whose tools and folders are mock files."""

import os
import subprocess

import pytest
from test_package import CMAKE, ROOT

RELEASE = "75-real;80-real;86-real;89-real;90-real;100-real;120"


def run_script(script, *options, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "CUDAARCHS"}
    command = [CMAKE, *options, "-P", script]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True, check=False)


def write_tool(path, output):
    path.with_suffix(".txt").write_text(output)
    path.write_text('#!/bin/sh\nexec /bin/cat "$0.txt"\n')
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("gpus", "option", "variable", "expected"),
    [
        ("8.6\n", "SKBUILD=2", "", "86"),
        ("12.0\n8.6\n8.6\n", "SKBUILD=2", "", "86-real;120"),
        ("6.1\n9.0\n", "SKBUILD=2", "", "90"),
        ("15.0\n", "SKBUILD=2", "", "75-virtual"),
        ("No devices were found\n", "SKBUILD=2", "", "75-virtual"),
        (None, "SKBUILD=2", "", "75-virtual"),
        (None, "SKBUILD=", "", "90"),
        ("8.6\n", "SKBUILD=2", "80", "80"),
        ("8.6\n", "CMAKE_CUDA_ARCHITECTURES=89", "", "89"),
        ("8.6\n", "WARPLOG_RELEASE=ON", "", RELEASE),
    ],
)
def test_architectures(tmp_path, gpus, option, variable, expected):
    write_tool(tmp_path / "nvcc", "".join(f"sm_{number}\n" for number in (75, 80, 86, 89, 90, 100, 120)))
    if gpus is not None:
        write_tool(tmp_path / "nvidia-smi", gpus)
    options = [f"-DCMAKE_CUDA_COMPILER={tmp_path / 'nvcc'}", f"-D{option}"]
    result = run_script(ROOT / "cmake/Architectures.cmake", *options, PATH=str(tmp_path), CUDAARCHS=variable)
    assert result.stdout.split()[-1] == expected, result.stderr


@pytest.mark.parametrize("is_release", [False, True])
def test_only_a_release_fails_without_a_license(tmp_path, is_release):
    script = tmp_path / "script.cmake"
    script.write_text('include("${ROOT}/cmake/LicenseTexts.cmake")\nwarplog_license(absent)\n')
    result = run_script(script, f"-DROOT={ROOT}", f"-DPROJECT_BINARY_DIR={tmp_path}", f"-DWARPLOG_RELEASE={is_release}")
    assert "the licence text of absent" in result.stderr
    assert (result.returncode != 0) == is_release
