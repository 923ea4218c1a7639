"""How blobs are packed."""

import zstandard


def pack(content: bytes) -> bytes:
    # Level 9 would save another 12% for six times the CPU.
    return zstandard.compress(content, 3)


def pack_quickly(content: bytes) -> bytes:
    """For what is written often and not kept long. Pages come out a twentieth larger."""
    return zstandard.compress(content, 1)


def unpack(packed: bytes) -> bytes:
    return zstandard.decompress(packed)


def unpacked_size(packed: bytes) -> int:
    return zstandard.frame_content_size(packed)
