"""Every harness's format, in the order in which they are tried."""

from reviewer.readers.format import Format

TRANSCRIPT_FORMATS: tuple[Format, ...] = ()
