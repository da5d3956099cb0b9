"""Opening gzip and zstd files, known by their first bytes."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Literal, cast

from reviewer.model import limits
from reviewer.model.errors import ReviewerError

Compression = Literal["", "gzip", "zstd"]

# Four bytes of zstd can stand for 128 KB, so it is fed in sips.
_ZSTD_SIP = 1024


def compression_of(start: bytes) -> Compression:
    if start.startswith(b"\x1f\x8b"):
        return "gzip"
    skippable_frame = start[1:4] == b"\x2a\x4d\x18" and start[0] >> 4 == 5
    return "zstd" if start.startswith(b"\x28\xb5\x2f\xfd") or skippable_frame else ""


def open_bytes(path: Path, compression: Compression) -> IO[bytes]:
    if compression == "gzip":
        return cast(IO[bytes], gzip.open(path))
    if compression == "zstd":
        import zstandard

        reader = zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True)
        return io.BufferedReader(cast(io.RawIOBase, reader))
    return path.open("rb")


def unpacked_size(path: Path, compression: Compression) -> int:
    """Unpacks the file and keeps none of it, so that damage or a bomb shows before memory is spent."""
    size = 0
    try:
        for chunk in _gzip_chunks(path) if compression == "gzip" else _zstd_chunks(path):
            size += len(chunk)
            if size > limits.DECOMPRESSED_BYTES:
                raise ReviewerError(
                    f"it unpacks to more than the limit of {limits.DECOMPRESSED_BYTES // limits.MB:,} MB",
                    "Unpack it yourself, or split it into smaller files.",
                    str(path),
                )
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ReviewerError(
            f"this {compression} file is damaged or cut short", "Copy or download it again.", str(path)
        ) from error
    return size


def _gzip_chunks(path: Path) -> Iterator[bytes]:
    with gzip.open(path) as stream:
        while chunk := stream.read(limits.MB):
            yield chunk


def _zstd_chunks(path: Path) -> Iterator[bytes]:
    # Frame by frame, because the library's stream reader takes a cut-off file for a whole one.
    import zstandard

    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    with path.open("rb") as stream:
        while sip := (frame.unused_data if frame.eof else b"") or stream.read(_ZSTD_SIP):
            if frame.eof:
                frame = decompressor.decompressobj()
            try:
                yield frame.decompress(sip)
            except zstandard.ZstdError as error:
                raise EOFError from error
    if not frame.eof:
        raise EOFError
