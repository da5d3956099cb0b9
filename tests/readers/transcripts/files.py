"""Writing examples to disk, and reading them as `new` does."""

import json
import struct
import zipfile
import zlib

import zstandard

from reviewer.readers.findings import Findings
from reviewer.readers.sources import ReadOptions, read_sources


def zstd_archive(header, sample, claimed_size=None):
    """A ZIP file whose members have method 93, each in two frames."""
    body, directory = b"", b""
    for name, value in {b"header.json": header, b"samples/1.json": sample}.items():
        data = json.dumps(value).encode()
        packed = zstandard.compress(data[:9]) + zstandard.compress(data[9:])
        size = claimed_size if claimed_size and value is sample else len(data)
        shared = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, zlib.crc32(data), len(packed), size, len(name), 0)
        directory += b"PK\1\2\x3f\0" + shared + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name
        body += b"PK\3\4" + shared + name + packed
    return body + directory + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, 2, 2, len(directory), len(body), 0)


def write(folder, files):
    for name, value in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".eval") and isinstance(value, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, content in value.items():
                    archive.writestr(member, json.dumps(content))
        elif name.endswith(".jsonl") and isinstance(value, list):
            path.write_text(
                "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in value),
                errors="replace",
            )
        else:
            path.write_bytes(value if isinstance(value, bytes) else json.dumps(value, indent=1).encode())


def read(folder, files=None, **options):
    """The runs and the findings, after writing any `files`."""
    write(folder, files or {})
    findings = Findings()
    return list(read_sources([str(folder)], ReadOptions(**options), findings)), findings


def read_one(folder, files):
    (run,), _ = read(folder, files)
    return run
