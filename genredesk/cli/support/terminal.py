"""Whether a person is there to answer."""

import re
import sys

_MINTTY_PIPE = re.compile(r"\\(?:msys|cygwin)-\w+-pty\d+-from-master")
_FILE_NAME_INFO = 2


def has_person() -> bool:
    """Whether standard input is a terminal.

    On Windows `isatty` is true of NUL too, and false in Git Bash, whose terminal is a named pipe.
    """
    if sys.platform != "win32" or sys.stdin is not sys.__stdin__ or sys.stdin is None:
        return sys.stdin is not None and sys.stdin.isatty()
    import ctypes
    import msvcrt

    kernel = ctypes.windll.kernel32
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
    if kernel.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())):
        return True
    name = ctypes.create_string_buffer(1024)
    kernel.GetFileInformationByHandleEx(handle, _FILE_NAME_INFO, name, len(name))
    return bool(_MINTTY_PIPE.search(name.raw[4:].decode("utf-16-le", "replace")))
