"""Unpack a Python package's source archive: unpack_source.py REQUIREMENT SHA256 FOLDER.

`pip download` would compile the package to learn its metadata, which takes minutes.
"""

import os
import shutil
import sys
from pathlib import Path

from unearth import PackageFinder


def unpack(requirement: str, sha256: str, folder: Path) -> None:
    finder = PackageFinder(index_urls=os.environ.get("PIP_INDEX_URL", "").split(), no_binary=[":all:"])
    package = finder.find_best_match(requirement).best
    if package is None:
        sys.exit(f"no source archive of {requirement} was found")
    shutil.rmtree(folder, ignore_errors=True)
    finder.download_and_unpack(package.link, folder, hashes={"sha256": [sha256]})


if __name__ == "__main__":
    unpack(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
