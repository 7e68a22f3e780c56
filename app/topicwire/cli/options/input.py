"""How commands read files. A command under `@reads_files` has the reader's options, and an argument `reader`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from typer import Option

from topicwire.cli.options.groups import option_group
from topicwire.cli.output.messages import BAD_USAGE, Rejections, fail, say
from topicwire.domain.document import Document
from topicwire.sources.charsets import codec_name
from topicwire.sources.errors import UnreadableFile
from topicwire.sources.fields import Record
from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.formats.choice import Format, ReadOptions
from topicwire.sources.records import MAX_DOCUMENT_BYTES, MAX_METADATA_DEPTH

FILES_HELP = (
    "JSON, CSV, Parquet, workbooks or feeds, compressed or not, or folders of these or of texts. - is standard input."
)

OnRecord = Callable[[Record, Document], None]


@dataclass(frozen=True, slots=True)
class InputReader:
    """Names each bad record on standard error. End the command with `rejections.fail_if_any()`."""

    options: ReadOptions
    max_document_bytes: int
    max_metadata_depth: int
    rejections: Rejections = field(default_factory=Rejections)

    def files(self, names: Iterable[str | Path], zone: ZoneInfo, on_record: OnRecord | None = None) -> list[Document]:
        """All the documents, in time order. Standard input is read to its end."""
        try:
            paths = (Path("/dev/stdin" if str(name) == "-" else name) for name in names)
            return self._reader(zone, on_record).read_files(paths)
        except UnreadableFile as error:
            fail(str(error), BAD_USAGE)

    def standard_input(self, zone: ZoneInfo) -> Iterator[Document]:
        # Not `sys.stdin.buffer`: a thread that is waiting in it would make the interpreter abort at exit.
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            yield from self._reader(zone, None).read_stream(stream, "<stdin>")

    def _reader(self, zone: ZoneInfo, on_record: OnRecord | None) -> DocumentReader:
        limits = self.max_document_bytes, self.max_metadata_depth
        return DocumentReader(zone, self.rejections.report, *limits, on_record, self.options, _warn, say)


def is_live(names: Sequence[str]) -> bool:
    """Whether the input is standard input, to be read as it comes."""
    if "-" in names and len(names) > 1:
        fail("standard input is read as it comes, so it cannot be combined with files", BAD_USAGE)
    return "-" in names


def _warn(advice: str) -> None:
    say(f"warning: {advice}")


def _option(help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, help=help, rich_help_panel="Input", **settings)


def _input_reader(
    input_format: Annotated[Format, _option("xml is RSS or Atom.")] = "auto",
    encoding: Annotated[str | None, _option("Such as windows-1252. Default: UTF-8, or what a feed declares.")] = None,
    day_first: Annotated[bool | None, _option("How to read 02/03/2026.", "--day-first/--month-first")] = None,
    title_field: Annotated[str | None, _option("The field or column with the title. Dots reach into objects.")] = None,
    text_field: Annotated[str | None, _option("The same for the text.")] = None,
    date_field: Annotated[str | None, _option("The same for the date.")] = None,
    id_field: Annotated[str | None, _option("The same for the id.")] = None,
    source_field: Annotated[str | None, _option("The same for the source.")] = None,
    url_field: Annotated[str | None, _option("The same for the URL.")] = None,
    language_field: Annotated[str | None, _option("The same for the language.")] = None,
    max_document_bytes: Annotated[
        int, _option("The largest document.", min=1, max=2**31, envvar="TOPICWIRE_MAX_DOCUMENT_BYTES")
    ] = MAX_DOCUMENT_BYTES,
    max_metadata_depth: Annotated[
        int, _option("The deepest nesting of metadata.", min=1, max=200, envvar="TOPICWIRE_MAX_METADATA_DEPTH")
    ] = MAX_METADATA_DEPTH,
) -> InputReader:
    try:
        codec_name(encoding or "utf-8")
    except LookupError:
        fail(f"--encoding: {encoding!r} is not an encoding, such as windows-1252 or utf-16", BAD_USAGE)
    names = {"title": title_field, "text": text_field, "published_at": date_field, "id": id_field}
    names |= {"source": source_field, "url": url_field, "language": language_field}
    options = ReadOptions(input_format, encoding, day_first, {part: name for part, name in names.items() if name})
    return InputReader(options, max_document_bytes, max_metadata_depth)


reads_files = option_group("reader", _input_reader)
