"""Write a fuzz target's first inputs, from the case files and the examples: seed.py TARGET FOLDER."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

PREPROCESSED = b"""#include "macros.dl"
#define FACT(x, ...) n(x, __VA_ARGS__). s(#x).
.include "part.dl"
#if defined(FACT) && RAM_DOMAIN_SIZE / 2 > 1
FACT(JOIN(1, 2), TWICE(3))
#else
#error never
#endif
#line 7 "other.dl"
"""


def case_sections() -> Iterator[tuple[bytes, bytes]]:
    """Each section of each case, as its heading and its text. A program's heading starts with ===."""
    for file in sorted(ROOT.glob("tests/cases/*.case")):
        parts = re.split(rb"^((?:===|---) .*)\n", file.read_bytes(), flags=re.MULTILINE)
        yield from zip(parts[1::2], parts[2::2], strict=True)


def programs() -> Iterator[bytes]:
    yield PREPROCESSED
    yield from (text for heading, text in case_sections() if heading.startswith(b"==="))
    yield from (file.read_bytes() for file in sorted(ROOT.glob("examples/*/*.dl")))


def main() -> None:
    seeds = {"frontend": programs}[sys.argv[1]]
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main()
