"""One input's observations: the Clock of every frame, and the values of the kept wires.

The file is a ZIP of numbered chunks and a JSON header. A chunk is MessagePack, compressed with
Zstandard, and has a column for each wire, so that a reader can pass over those it does not need.
"""

import zipfile
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple, TypeAlias

import msgspec
import zstandard

from tectum.errors import InputError, TectumError
from tectum.media.footage import Footage
from tectum.media.pipes import Behind
from tectum.store.encoding import Codec
from tectum.values.temporal import Clock, Recording

FORMAT = "tectum observations"
FORMAT_VERSION = 1
HEADER = "header.json"
#: A chunk ends at either limit. Larger chunks compress a little better, and take more memory.
CHUNK_BYTES = 1_000_000
CHUNK_FRAMES = 4096
COMPRESSION_LEVEL = 1


#: A frame's index, time and dt, and its values if it was analysed.
Row: TypeAlias = tuple[int, float, float, list[Any] | None]


class Column(NamedTuple):
    #: What messages call the wire.
    name: str
    #: Stands for all that its values depend on, but for the input's content.
    fingerprint: str
    annotation: Any


class Header(msgspec.Struct):
    format: str
    version: int
    #: The SHA-256 of the input.
    content: str
    #: The fingerprint of each column.
    columns: list[str]
    chunks: int
    #: What reading the input found: the fields of Footage that are known only at its end.
    frames: int
    seconds: float
    problem: str
    #: The seconds that each observing node took, by fingerprint, if they were timed.
    costs: dict[str, float] | None


class _Chunk(msgspec.Struct, array_like=True):
    #: For every frame: its index, time and dt, and whether it was analysed.
    clocks: list[tuple[int, float, float, bool]]
    #: For every wire: a MessagePack array of its values at the frames that were analysed.
    columns: list[msgspec.Raw]


class ObservationWriter:
    """Encodes values as they come. Another thread compresses and writes them."""

    def __init__(self, file: IO[bytes], columns: Sequence[Column], *, repeats: bool = True) -> None:
        """`repeats` is as for `Codec`."""
        self._archive = zipfile.ZipFile(file, "w")
        self._columns = columns
        self._codecs = [Codec(column.annotation, repeats=repeats) for column in columns]
        self._encoder = msgspec.msgpack.Encoder()
        self._pipe: Behind[bytes] = Behind(self._write, 1)
        self._start_chunk()

    def add(self, clock: Clock, values: Sequence[Any] | None) -> None:
        """`values` is None for a frame that was skipped."""
        self._clocks.append((clock.frame, clock.time, clock.dt, values is not None))
        if values is not None:
            self._rows += 1
            for place, value in enumerate(values):
                try:
                    packed = self._codecs[place].pack(value)
                    self._encoder.encode_into(packed, self._buffers[place], -1)
                except (TypeError, OverflowError, UnicodeError) as error:
                    name = self._columns[place].name
                    raise TectumError(f'the value of "{name}" cannot be kept: {error}.') from error
            if sum(map(len, self._buffers)) >= CHUNK_BYTES:
                self._end_chunk()
        if len(self._clocks) >= CHUNK_FRAMES:
            self._end_chunk()

    def finish(self, footage: Footage, content: str, costs: dict[str, float] | None) -> None:
        self._end_chunk()
        self._pipe.close()
        header = Header(
            format=FORMAT,
            version=FORMAT_VERSION,
            content=content,
            columns=[column.fingerprint for column in self._columns],
            chunks=len(self._archive.infolist()),
            frames=footage.count,
            seconds=footage.seconds,
            problem=footage.problem.encode(errors="replace").decode(),
            costs=costs,
        )
        self._archive.writestr(HEADER, msgspec.json.encode(header))
        self._archive.close()

    def close(self) -> None:
        """Without `finish`, the file has no header, and no reader takes it."""
        with suppress(OSError):
            self._pipe.close()
        with suppress(OSError):
            self._archive.close()

    def _start_chunk(self) -> None:
        self._clocks: list[tuple[int, float, float, bool]] = []
        self._buffers = [bytearray() for _ in self._columns]
        self._rows = 0

    def _end_chunk(self) -> None:
        array_start = b"\xdd" + self._rows.to_bytes(4)  # MessagePack's "array 32"
        columns = [msgspec.Raw(array_start + buffer) for buffer in self._buffers]
        self._pipe.put(self._encoder.encode(_Chunk(self._clocks, columns)))
        self._start_chunk()

    def _write(self, chunks: Iterable[bytes]) -> None:
        compressor = zstandard.ZstdCompressor(level=COMPRESSION_LEVEL)
        for number, chunk in enumerate(chunks):
            self._archive.writestr(str(number), compressor.compress(chunk))


class Observations:
    """A finished file, opened for some of its columns. Any other file raises an exception."""

    def __init__(self, file: IO[bytes], columns: Sequence[Column]) -> None:
        self._archive = zipfile.ZipFile(file)
        self.header = msgspec.json.decode(self._archive.read(HEADER), type=Header)
        if (self.header.format, self.header.version) != (FORMAT, FORMAT_VERSION):
            raise ValueError("it is of another format")
        self.select(columns)

    def select(self, columns: Sequence[Column]) -> None:
        """Read these columns from now on."""
        self._columns = columns
        self._places = [self.header.columns.index(column.fingerprint) for column in columns]

    def is_whole(self) -> bool:
        """Checks every chunk's CRC, so that damage is found before any node has run."""
        chunks = [str(number) for number in range(len(self._archive.infolist()) - 1)]
        listed = self._archive.namelist() == [*chunks, HEADER] and len(chunks) == self.header.chunks
        return listed and self._archive.testzip() is None

    def rows(self, footage: Footage) -> Generator[tuple[Clock, list[Any] | None], None, None]:
        """What was given to `ObservationWriter.add`."""
        recording = Recording(started=footage.started)
        for frame, time, dt, values in self.plain_rows():
            yield Clock(frame, time, dt, False, footage.size, recording), values

    def plain_rows(self) -> Generator[Row, None, None]:
        codecs = [Codec(column.annotation) for column in self._columns]
        decompressor = zstandard.ZstdDecompressor()
        try:
            for number in range(self.header.chunks):
                data = decompressor.decompress(self._archive.read(str(number)))
                chunk = msgspec.msgpack.decode(data, type=_Chunk)
                columns = [
                    map(codec.unpack, msgspec.msgpack.decode(chunk.columns[place]))
                    for codec, place in zip(codecs, self._places, strict=True)
                ]
                for frame, time, dt, analysed in chunk.clocks:
                    yield frame, time, dt, list(map(next, columns)) if analysed else None
        except Exception as error:  # zip, zstd, msgspec and numpy each have their own errors
            raise InputError(f"its stored observations cannot be read: {error}") from error
