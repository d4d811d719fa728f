"""Installs from conda-forge on a machine with no conda: conda.py PREFIX PIN...

fetch.py runs this with py-rattler, the conda project's library, on the path.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def create(prefix: Path, pins: list[str]) -> None:
    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        records = await solve(
            ["conda-forge"],
            pins,
            gateway=Gateway(cache_dir=Path(cache)),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), sys.argv[2:]))
