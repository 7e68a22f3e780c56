"""What holds several files: a folder, a zip archive, or a workbook with its sheets."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase, BytesIO
from pathlib import Path, PurePath
from typing import NamedTuple, cast

from topicwire.sources.charsets import UTF_16_MARKS, in_utf_8
from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.files.folders import files_in, is_hidden, with_partitions
from topicwire.sources.files.unpacking import Room, as_file, chunks_of, unpacked, with_start
from topicwire.sources.formats.choice import ReadOptions, read_entries
from topicwire.sources.formats.text_files import is_text_file, read_text
from topicwire.sources.formats.typed_tables import check_spread, read_parquet, read_workbook
from topicwire.sources.input_record import InputRecord

_PARQUET = b"PAR1\x15"
_ZIP = (b"PK\3\4", b"PK\5\6")
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
# One stray NUL does not make a file binary. Pictures and the like have other control bytes too.
_NOT_TEXT = re.compile(rb"%PDF-|(?=[^{<].{0,100}?\0)(?:[^\0-\x08\x0e-\x1f]{0,100}[\0-\x08\x0e-\x1f]){2}", re.DOTALL)
_ABOUT_THE_DATA = re.compile(r"readme|licen[cs]e|copying", re.IGNORECASE)
# zipfile unpacks the other methods with no bound on memory.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class InputFile(NamedTuple):
    """`records` must be read before the next file is asked for. The last may stand for a fault that ends the file."""

    name: str
    records: Iterable[InputRecord]
    is_text: bool = False


@dataclass(frozen=True, slots=True)
class Opener:
    """Opens a path or a stream down to its files of records. `on_skip` is told what is passed over, and why."""

    options: ReadOptions
    max_document_bytes: int
    on_skip: Callable[[str, str], None]

    def path(self, path: Path) -> Iterator[InputFile]:
        if not path.is_dir():
            with path.open("rb") as stream:
                yield from self.stream(stream, str(path))
            return
        inside = [file.relative_to(path).as_posix() for file in files_in(path, self.on_skip)]
        for member in self._wanted(inside, str(path)):
            with (path / member).open("rb") as stream:
                yield from self.stream(stream, str(path / member), f"{path.resolve().name}/{member}")

    def stream(self, stream: BufferedIOBase, name: str, id: str | None = None) -> Iterator[InputFile]:
        """Only a file inside another has an `id`, which it takes if it is a single text."""
        room = Room()
        return self._opened(room.earned_by(chunks_of(stream)), name, id, room, is_zipped=False)

    def _opened(
        self, chunks: Iterable[bytes], name: str, id: str | None, room: Room, is_zipped: bool
    ) -> Iterator[InputFile]:
        try:
            start, content = with_start(unpacked(chunks, room))
            if start.startswith(_PARQUET):
                yield InputFile(name, _up_to_fault(with_partitions(read_parquet(b"".join(content), room), name)))
            elif start.startswith(_OLD_WORKBOOK):
                yield from self._sheets(b"".join(content), name)
            elif start.startswith(_ZIP):
                yield from self._zip(b"".join(content), name, id, room, is_zipped)
            else:
                yield from self._text(start, content, name, id)
        except BrokenInput as error:
            yield InputFile(name, [_fault(error, 1)])

    def _text(self, start: bytes, content: Iterator[bytes], name: str, id: str | None) -> Iterator[InputFile]:
        options = self.options
        if encoding := options.encoding or ("utf-16" if start.startswith(UTF_16_MARKS) else None):
            start, content = with_start(in_utf_8(content, encoding))
        if options.format == "auto" and _NOT_TEXT.match(start):
            sign = "it is a PDF" if start.startswith(b"%PDF-") else "it holds NUL bytes"
            if not id:
                raise BrokenInput(
                    f"neither text, Parquet, a workbook nor a zip archive: {sign}. "
                    "Unpack or convert it; if it is text in UTF-16, use --encoding utf-16-le"
                )
            self.on_skip(name, f"it is not text: {sign}")
        elif id and options.format == "auto" and is_text_file(name, start, options.fields):
            yield InputFile(name, _up_to_fault(read_text(as_file(content), id, self.max_document_bytes)), is_text=True)
        else:
            records = read_entries(as_file(content), options, self.max_document_bytes, is_recoded=bool(encoding))
            yield InputFile(name, _up_to_fault(with_partitions(records, name)))

    def _zip(self, data: bytes, name: str, id: str | None, room: Room, is_zipped: bool) -> Iterator[InputFile]:
        try:
            archive = zipfile.ZipFile(BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise BrokenInput("the zip archive or workbook is damaged or cut short") from None
        files = [member for member in archive.infolist() if not member.filename.endswith("/")]
        room.take(sum(member.file_size for member in files), "zip")
        # Appending to an archive can give it several members of one name.
        members = defaultdict(list)
        for file in files:
            members[file.filename].append(file)
        if members.keys() & _WORKBOOK_PARTS:
            for file in files:
                if _XLSX_SHEET.fullmatch(file.filename):
                    check_spread(b"".join(_unzipped(archive, file)))
            yield from self._sheets(data, name)
        elif "[Content_Types].xml" in members:
            raise BrokenInput("this office document is not a workbook: save it as text")
        elif is_zipped:
            raise BrokenInput("a zip archive inside another is not opened: unpack the outer one")
        else:
            for member in self._wanted(members, name):
                for number, file in enumerate(members[member], 1):
                    own_id = f"{id or PurePath(name).name}/{member}"
                    own_id += f" ({number})" if number < len(members[member]) else ""
                    yield from self._opened(_unzipped(archive, file), f"{name}/{member}", own_id, room, is_zipped=True)

    def _sheets(self, data: bytes, name: str) -> Iterator[InputFile]:
        sheets = dict(read_workbook(data, self.options.fields))
        causes = {sheet: rows for sheet, rows in sheets.items() if isinstance(rows, str)}
        if sheets and len(causes) == len(sheets):
            raise BrokenInput("; ".join(f"sheet {sheet!r}: {cause}" for sheet, cause in causes.items()))
        for sheet, rows in sheets.items():
            if isinstance(rows, str):
                self.on_skip(f"{name}[{sheet}]", rows)
            else:
                yield InputFile(f"{name}[{sheet}]", rows)

    def _wanted(self, members: Iterable[str], name: str) -> Iterator[str]:
        """In the order of their names, with 2 before 10. What systems hide in a folder is left out."""
        for member in sorted(members, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)):
            path = PurePath(member)
            if _ABOUT_THE_DATA.fullmatch(path.stem):
                self.on_skip(f"{name}/{member}", "it describes the other files")
            elif not is_hidden(path):
                yield member


def _unzipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & 1 or member.compress_type not in _ZIP_METHODS:
        raise BrokenInput("it has a password, or is not packed by zip's usual method: unpack the archive first")
    try:
        with archive.open(member) as stream:
            yield from chunks_of(cast(BufferedIOBase, stream))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise BrokenInput(f"the zip data is damaged: {error}") from None


def _up_to_fault(records: Iterator[InputRecord]) -> Iterator[InputRecord]:
    line = 0
    try:
        for record in records:
            line = record.line
            yield record
    except BrokenInput as error:
        yield _fault(error, line + 1)


def _fault(error: BrokenInput, line: int) -> InputRecord:
    return InputRecord(error.line or line, InvalidDocument(None, error.cause))
