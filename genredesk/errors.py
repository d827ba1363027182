"""Errors that are the input's or the machine's fault, worded for the person who sees them."""


class GenreDeskError(Exception):
    """Shown as one line, never as a traceback."""


class UnreadableError(GenreDeskError):
    """A file or tune cannot be read. The message is the cause; whoever reports it adds the path."""


class NotMusicError(UnreadableError):
    """The file is not music at all: an error when named outright, passed over in a folder."""
