"""The options that tune an analysis. A command under `@tunes_analyses` has them, and an argument `tuning`."""

import codecs
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from topicwire.cli.options.groups import option_group
from topicwire.cli.output.messages import BAD_USAGE, fail
from topicwire.domain.analysis import AnalysisOptions

DEFAULT = AnalysisOptions()

Tuning = dict[str, Any]


def help_for(option: str) -> str:
    return AnalysisOptions.model_fields[option].description or ""


def _option(name: str, *flags: str, help: str | None = None, **settings: Any) -> Any:
    return Option(*flags, help=help or help_for(name), **settings, rich_help_panel="Analysis")


def _tuning(
    topics: Annotated[str | None, _option("topics", metavar="N|auto")] = None,
    iterations: Annotated[int | None, _option("iterations")] = DEFAULT.iterations,
    seed: Annotated[int, _option("seed")] = DEFAULT.seed,
    threads: Annotated[int, _option("threads")] = DEFAULT.threads,
    alpha: Annotated[float | None, _option("alpha")] = DEFAULT.alpha,
    beta: Annotated[float, _option("beta")] = DEFAULT.beta,
    tot_cap: Annotated[float, _option("tot_cap")] = DEFAULT.tot_cap,
    compress_gaps: Annotated[bool, _option("compress_gaps", "--compress-gaps/--keep-gaps")] = DEFAULT.compress_gaps,
    soft: Annotated[bool, _option("soft", "--soft/--hard")] = DEFAULT.soft,
    kappa: Annotated[float | None, _option("kappa")] = DEFAULT.kappa,
    bursty_words: Annotated[bool, _option("bursty_words", "--bursty-words/--all-words")] = DEFAULT.bursty_words,
    stop_words: Annotated[Path | None, _option("stop_words", help="A file of words to leave out, one a line.")] = None,
    min_documents: Annotated[int | None, _option("min_documents")] = DEFAULT.min_documents,
    max_share: Annotated[float, _option("max_share")] = DEFAULT.max_share,
    phrases: Annotated[bool, _option("phrases")] = DEFAULT.phrases,
    drop_repeats: Annotated[bool, _option("drop_repeats", "--drop-repeats/--keep-repeats")] = DEFAULT.drop_repeats,
    drop_everyday_words: Annotated[
        bool, _option("drop_everyday_words", "--drop-everyday-words/--keep-everyday-words")
    ] = DEFAULT.drop_everyday_words,
) -> Tuning:
    return dict(locals()) | {"stop_words": _words_in(stop_words) if stop_words else ()}


def _words_in(path: Path) -> list[str]:
    """Spaces, commas and semicolons part words too. A line that begins with # is a comment."""
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        fail(f"{path}: {error.strerror}", BAD_USAGE)
    except UnicodeDecodeError:
        fail(f"{path}: save the stop words as plain text in UTF-8", BAD_USAGE)
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    return re.findall(r'[^\s,;"]+', " ".join(lines))


tunes_analyses = option_group("tuning", _tuning)
