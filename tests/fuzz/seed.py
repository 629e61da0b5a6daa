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

# For each relation of facts.cpp, a row as text and as JSON.
ROWS = [
    (b"()", b"null"),
    (b"-1", b"[-1]"),
    (b'"a ""b"""', b'["a"]'),
    (b"1\t+0x2", b'{"a": 1, "b": "2"}'),
    (b"a\tb", b'["a", "\\u00e9"]'),
    (b"a\t1\t2.5e3", b'["a", 1, 2.5]'),
    (b"[1, [2, nil]]\t[]", b'[[1, {"head": 2, "tail": null}], []]'),
    (b'["a\\"", 1.5]\tb', b'[["a", 1.5], "b"]'),
    (b"$Red\t$Node($Leaf, [a, 1], $Name(b))", b'[{"$Red": []}, {"$Node": [{"$Leaf": []}, null, {"$Name": ["b"]}]}]'),
]
JSON_DIALECT = 8


def case_sections() -> Iterator[tuple[bytes, bytes]]:
    """Each section of each case, as its heading and its text. A program's heading starts with ===."""
    for file in sorted(ROOT.glob("tests/cases/*.case")):
        parts = re.split(rb"^((?:===|---) .*)\n", file.read_bytes(), flags=re.MULTILINE)
        yield from zip(parts[1::2], parts[2::2], strict=True)


def programs() -> Iterator[bytes]:
    yield PREPROCESSED
    yield from (text for heading, text in case_sections() if heading.startswith(b"==="))
    yield from (file.read_bytes() for file in sorted(ROOT.glob("examples/*/*.dl")))


def facts() -> Iterator[bytes]:
    files = [text for heading, text in case_sections() if heading.startswith(b"--- facts")]
    files += [file.read_bytes() for file in sorted(ROOT.glob("examples/*/*.facts"))]
    for shape, (text, json) in enumerate(ROWS):
        yield bytes([shape, JSON_DIALECT]) + b"[" + json + b",\n" + json + b"]"
        for dialect in range(JSON_DIALECT):
            yield from (bytes([shape, dialect]) + file for file in [text + b"\n" + text, *files[dialect::JSON_DIALECT]])


def main() -> None:
    seeds = {"frontend": programs, "facts": facts}[sys.argv[1]]
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main()
