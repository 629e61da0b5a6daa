"""Run clang-tidy on all cores: run_clang_tidy.py CLANG_TIDY BUILD_DIR FILE...

Headers are checked through the sources that include them, and sources that the build leaves out are passed over.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def cuda_flags(nvcc_command: list[str]) -> list[str]:
    """Translate nvcc's command line into one with which clang parses the host's view of the file."""
    toolkit = Path(nvcc_command[0]).resolve().parent.parent
    flags = ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-std=c++20"]
    words = iter(nvcc_command)
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I")):
            flags.append(word)
    return flags


def check(clang_tidy: str, build_dir: Path, entry: dict[str, str]) -> subprocess.CompletedProcess[str]:
    # The build's compiler is the judge of warnings; clang has others.
    call = [clang_tidy, "--quiet", "--extra-arg=-w", entry["file"]]
    call += ["--", *cuda_flags(shlex.split(entry["command"]))] if entry["file"].endswith(".cu") else [f"-p={build_dir}"]
    return subprocess.run(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def main() -> int:
    clang_tidy, build_dir = sys.argv[1], Path(sys.argv[2])
    wanted = {Path(name).resolve() for name in sys.argv[3:]}
    database = json.loads((build_dir / "compile_commands.json").read_text())
    entries = [entry for entry in database if Path(entry["file"]).resolve() in wanted]

    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for result in pool.map(lambda entry: check(clang_tidy, build_dir, entry), entries):
            if result.returncode:
                failures += 1
                print(result.stdout, end="", flush=True)
    print(f"clang-tidy: {len(entries) - failures} files passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
