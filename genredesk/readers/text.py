"""Bytes into text, for every format that does not state its own encoding."""


def decode_text(data: bytes) -> str:
    """Gives "" where the bytes are no text at all."""
    from charset_normalizer import from_bytes  # slow to import, and most files hold no text

    return str(from_bytes(data).best() or "")


def text_lines(data: bytes) -> list[str]:
    """Lines without their ends, whichever system wrote them."""
    return decode_text(data).replace("\ufeff", "").splitlines()
