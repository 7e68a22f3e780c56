"""`--weights`: a file from `topicwire tune`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from topicwire.cli.messages import BAD_USAGE, fail
from topicwire.domain.settings import StreamSettings

WeightsFile = Annotated[
    Path | None, Option(help="A file from `topicwire tune`, in place of the shipped weights. It sets the granularity.")
]

# A weights file has about 2,000.
_MOST_BYTES = 1_000_000


def read_weights(context: Context, path: Path | None, settings: StreamSettings) -> tuple[bytes | None, StreamSettings]:
    """The file's content, and the settings with its granularity, unless the command line names another."""
    if path is None:
        return None, settings
    from topicwire.detection.scoring.tuned import InvalidWeights, parse_weights, weights_for

    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES)
        source = context.get_parameter_source("granularity")
        if source and source.name == "DEFAULT":
            settings = settings.model_copy(update={"granularity": parse_weights(data).granularity})
        weights_for(settings, data)
    except OSError as error:
        fail(f"{path}: {error.strerror}", BAD_USAGE)
    except InvalidWeights as error:
        fail(f"{path}: {error}", BAD_USAGE)
    return data, settings
