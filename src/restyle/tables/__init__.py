"""The one reader and writer of users' files. pyarrow, openpyxl and datasets load only with their format."""

from restyle.tables.columns import SOURCE_NAMES, STYLE_NAMES, TARGET_NAMES, TEXT_NAMES
from restyle.tables.lines import MAX_LINE_LENGTH, read_lines
from restyle.tables.output import check_extendable, extend_table, write_table
from restyle.tables.paths import check_writable, writing
from restyle.tables.reading import read_table
from restyle.tables.table import Table

__all__ = [
    "MAX_LINE_LENGTH",
    "SOURCE_NAMES",
    "STYLE_NAMES",
    "TARGET_NAMES",
    "TEXT_NAMES",
    "Table",
    "check_extendable",
    "check_writable",
    "extend_table",
    "read_lines",
    "read_table",
    "write_table",
    "writing",
]
