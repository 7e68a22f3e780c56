"""Invented news for the dashboard to show."""

import struct
import zlib

FERRY = "Ferry Nordlys runs aground off Skarvik"
FERRY_TEXT = "The car ferry Nordlys ran aground on the Tangen reef outside Skarvik harbour in thick fog this morning."
BAKERS = "Bakers strike over night shifts in Lindau"


def png(width, height):
    """All black."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress(bytes((width + 1) * height))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
