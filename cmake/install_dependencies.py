"""Install the packages that a list pins, from conda-forge into a prefix: install_dependencies.py LIST PREFIX."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def install_pinned(package_list: Path, prefix: Path) -> None:
    specs = [line for line in package_list.read_text().splitlines() if line and not line.startswith("#")]
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install_pinned(Path(sys.argv[1]), Path(sys.argv[2])))
    os._exit(0)  # rattler's worker threads crash the interpreter's orderly shutdown.
