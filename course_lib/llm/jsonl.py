"""Files of records, one JSON object to a line, such as Reflexion's memory."""

from .._support.files import DamagedLine, append_record, read_records

__all__ = ["DamagedLine", "append_record", "read_records"]
