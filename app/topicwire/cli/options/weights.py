"""`--weights`: a file from `topicwire tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from topicwire.cli.output.messages import BAD_USAGE, fail
from topicwire.domain.settings import StreamSettings

WeightsFile = Annotated[Path | None, Option(help="A file from `topicwire tune`, in place of the shipped weights.")]

# A weights file has about 2,000.
_MOST_BYTES = 1_000_000


def read_weights(path: Path | None, settings: StreamSettings) -> bytes | None:
    """The file's content, which must suit the settings."""
    if path is None:
        return None
    from topicwire.detection.scoring.tuned import InvalidWeights, weights_for

    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES)
        weights_for(settings, data)
    except OSError as error:
        fail(f"{path}: {error.strerror}", BAD_USAGE)
    except InvalidWeights as error:
        fail(f"{path}: {error}", BAD_USAGE)
    return data
