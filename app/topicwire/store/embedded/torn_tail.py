"""Mends an append-only file that ends in the middle of a write, as after a power cut.

Left to themselves, Redis 7.0 and Valkey 9.1 drop only the last, partial command. The commands before it in its
transaction stay in the file, and run at the start after next: half a commit. So servers are started with
`aof-load-truncated no`, and their own checker, which drops the whole transaction, is run when they refuse the file.

`deploy/kubernetes/start-valkey.sh` does the same in containers, which have no Python.
"""

import os
import re
import subprocess
from pathlib import Path

_REFUSAL = b"Unexpected end of file reading the append only file"
_BLOCK_BYTES = 65536


def newest_file(folder: Path) -> Path | None:
    """The part of the append-only file that the server in `folder` last wrote to. None before its first start."""
    manifest = folder / "appendonlydir" / "appendonly.aof.manifest"
    names = re.findall(r"^file (\S+) .*type i\b", manifest.read_text(), re.MULTILINE) if manifest.exists() else []
    return manifest.with_name(names[-1]) if names else None


def drop_trailing_zeros(folder: Path) -> int:
    """Call this before each start. It returns how many bytes it dropped.

    A file system may record a file's new size before its data, which then reads as zeros. A whole command ends in a
    line break, so zeros at the end are never data. A server could load them as the end of the last value.
    """
    if not (path := newest_file(folder)) or not path.exists():
        return 0
    with path.open("r+b") as file:
        size = end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(end - _BLOCK_BYTES, 0))
            end = start + len(file.read(end - start).rstrip(b"\0"))
            if end > start:
                break
        if end < size:
            file.truncate(end)
    return size - end


def mend_if_torn(server: Path, folder: Path, log: Path) -> bool:
    """If the log ends with that refusal. Other damage is left to an operator: the checker would drop all after it."""
    last_line, path = log.read_bytes().rstrip().rpartition(b"\n")[2], newest_file(folder)
    if _REFUSAL not in last_line or not path or path.name.encode() not in last_line:
        return False
    size = path.stat().st_size
    # With the real manifest, Valkey 9.1's checker takes a binary base file for a damaged one. With none, Redis 7.0's
    # takes the file itself for a manifest if a line of some article begins with "file".
    manifest = path.with_name("newest.manifest")
    manifest.write_text(f"file {path.name} seq 1 type i\n")
    # The server acts as its checker when called by that name, which need not be installed.
    command = ["redis-check-aof", "--fix", str(manifest)]
    with log.open("ab") as output:
        subprocess.run(command, executable=server, input=b"y\n", stdout=output, stderr=output, check=False)
    manifest.unlink()
    return path.stat().st_size < size
