"""Copy the licence texts of a conda prefix's packages into its share/licenses/: keep_licenses.py PREFIX.

An installer leaves them in its cache, which the user may empty.
"""

import json
import shutil
import sys
from pathlib import Path


def keep_licenses(prefix: Path) -> None:
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, prefix / "share/licenses" / package["name"], dirs_exist_ok=True)


if __name__ == "__main__":
    keep_licenses(Path(sys.argv[1]))
