"""The one table of formats, in the order in which they are tried."""

from reviewer.readers.format import Format
from reviewer.readers.records.aacr import AACR
from reviewer.readers.records.harness_bench import HARNESS_BENCH
from reviewer.readers.records.hive import HIVE
from reviewer.readers.records.plain import DIFF, TEXT
from reviewer.readers.records.predictions import PREDICTIONS
from reviewer.readers.records.run_table import RunTables
from reviewer.readers.transcripts.formats import TRANSCRIPT_FORMATS

# Transcripts come before predictions, since some carry a `model_patch` too.
_RECORDS = (HIVE, HARNESS_BENCH, AACR, *TRANSCRIPT_FORMATS, PREDICTIONS)


def formats(run_tables: RunTables) -> tuple[Format, ...]:
    """Under --map, a file whose columns fit is a run table, whatever else it might be."""
    return (DIFF, run_tables.mapped_format, *_RECORDS, run_tables.format, TEXT)
