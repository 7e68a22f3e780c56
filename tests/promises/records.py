"""What each release has promised is in a folder of `releases/`. Run as a module, this records the present version's."""

import gzip
import json
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.promises.interface import present_interface
from tests.promises.outline import write
from tests.promises.stored import make_stored_data

_FOLDER = Path(__file__).parent / "releases"
PRESENT = _FOLDER / version("topicwire")
RELEASES = sorted(_FOLDER.glob("[0-9]*"))


def read_stored(release):
    return json.loads(gzip.decompress((release / "stored.json.gz").read_bytes()))


def record():
    with TemporaryDirectory() as scratch:
        stored = make_stored_data(Path(scratch))
    PRESENT.mkdir(parents=True, exist_ok=True)
    (PRESENT / "stored.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))
    (PRESENT / "interface.txt").write_text(write(present_interface()))


if __name__ == "__main__":
    record()
