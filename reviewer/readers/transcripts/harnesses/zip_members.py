"""JSON members of a ZIP archive, within the limits. `zipfile` lacks zstd before Python 3.14."""

import struct
import zipfile
import zlib
from typing import IO, Any

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.readers.files.json_text import parse_json

# What `zipfile` raises on damage, on encryption and on features that it lacks.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    OverflowError,
)
_ZSTD = 93
# A local header has 26 fixed bytes, then the lengths of the name and the extra field that follow it.
_LOCAL_HEADER = struct.Struct("<26xHH")


def read_member(archive: zipfile.ZipFile, stream: IO[bytes], member: zipfile.ZipInfo) -> Any:
    """`stream` is the archive's file. The error is not placed."""
    if max(member.file_size, member.compress_size) > limits.FILE_BYTES:
        raise ReviewerError(
            f"it unpacks to more than the limit of {limits.FILE_BYTES // limits.MB:,} MB",
            "Go on without it with --skip-bad.",
        )
    try:
        if member.compress_type == _ZSTD:
            data = _zstd(stream, member)
        elif member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # With a size, `read` unpacks no more than that, whatever the data holds.
            with archive.open(member) as packed:
                data = packed.read(member.file_size + 1)
        else:
            raise ReviewerError(
                "it is packed in an unknown way", "Write it again with `inspect log convert`."
            )
    except DAMAGE as error:
        raise ReviewerError("it is damaged or cut short", "Copy or download the file again.") from error
    return parse_json(data.decode("utf-8-sig", "replace"))


def _zstd(stream: IO[bytes], member: zipfile.ZipInfo) -> bytes:
    import zstandard

    stream.seek(member.header_offset)
    stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), 1)
    reader = zstandard.ZstdDecompressor().stream_reader(
        stream.read(member.compress_size), read_across_frames=True
    )
    data = bytearray()
    try:
        while len(data) <= member.file_size and (chunk := reader.read(limits.MB)):
            data += chunk
    except zstandard.ZstdError as error:
        raise zipfile.BadZipFile from error
    if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile
    return bytes(data)
