"""JSON Lines on standard output, in UTF-8 whatever the locale."""

import sys

import orjson


def json_line(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)


def write_json_line(value: object) -> None:
    sys.stdout.buffer.write(json_line(value))
