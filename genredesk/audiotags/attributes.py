"""Gives a retagged copy all that the file has beside its bytes, as each system keeps it."""

import ctypes
import os
import stat
import sys
from pathlib import Path

from genredesk.audiotags.tag_block import UnwritableError


def copy_attributes(target: Path, copy: Path, seen: os.stat_result, keep_dates: bool) -> None:
    made = copy.stat()
    if sys.platform != "win32" and (made.st_uid, made.st_gid) != (seen.st_uid, seen.st_gid):
        try:
            os.chown(copy, seen.st_uid, seen.st_gid)
        except PermissionError as error:
            raise UnwritableError("writing would take it from its owner or group") from error
    _copy_extended(target, copy, seen)
    if made.st_mode != seen.st_mode:  # FAT and some shares refuse any chmod, and need none
        copy.chmod(stat.S_IMODE(seen.st_mode))
    if keep_dates:
        os.utime(copy, ns=(seen.st_atime_ns, seen.st_mtime_ns))


if sys.platform == "win32":
    import msvcrt
    import shutil
    from collections.abc import Iterator
    from ctypes import wintypes

    _kernel, _security = ctypes.WinDLL("kernel32"), ctypes.WinDLL("advapi32")
    _kernel.FindFirstStreamW.restype = wintypes.HANDLE
    _ACCESS_LIST = 4
    _TICKS_BEFORE_1970 = 116_444_736_000_000_000  # of 100 ns, from 1601
    _FLAGS = (
        stat.FILE_ATTRIBUTE_HIDDEN
        | stat.FILE_ATTRIBUTE_SYSTEM
        | stat.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
    )

    class _Stream(ctypes.Structure):
        _fields_ = (("size", ctypes.c_int64), ("name", ctypes.c_wchar * 296))

    def _copy_extended(target: Path, copy: Path, seen: os.stat_result) -> None:
        for name in _alternate_streams(target):
            with Path(f"{target}{name}").open("rb") as old, Path(f"{copy}{name}").open("wb") as new:
                shutil.copyfileobj(old, new)
        born = getattr(seen, "st_birthtime_ns", seen.st_ctime_ns) // 100 + _TICKS_BEFORE_1970
        with copy.open("r+b") as file:
            handle = wintypes.HANDLE(msvcrt.get_osfhandle(file.fileno()))
            _kernel.SetFileTime(handle, ctypes.byref(ctypes.c_int64(born)), None, None)
        if flags := seen.st_file_attributes & _FLAGS:
            _kernel.SetFileAttributesW(str(copy), flags | stat.FILE_ATTRIBUTE_ARCHIVE)
        access = _access_list(target)
        is_own = access and access != _access_list(copy)  # and not only its folder's
        if is_own and not _security.SetFileSecurityW(str(copy), _ACCESS_LIST, access):
            raise UnwritableError("its access list could not be kept")

    def _alternate_streams(path: Path) -> Iterator[str]:
        stream = _Stream()
        search = wintypes.HANDLE(_kernel.FindFirstStreamW(str(path), 0, ctypes.byref(stream), 0))
        if search.value == wintypes.HANDLE(-1).value:  # the file system has none
            return
        try:
            while True:
                if stream.name != "::$DATA":
                    yield stream.name
                if not _kernel.FindNextStreamW(search, ctypes.byref(stream)):
                    return
        finally:
            _kernel.FindClose(search)

    def _access_list(path: Path) -> bytes:
        """Its security descriptor; empty where the file system has none."""
        size = wintypes.DWORD()
        _security.GetFileSecurityW(str(path), _ACCESS_LIST, None, 0, ctypes.byref(size))
        found = ctypes.create_string_buffer(size.value)
        read = _security.GetFileSecurityW(str(path), _ACCESS_LIST, found, size, ctypes.byref(size))
        return found.raw if read else b""

elif sys.platform == "darwin":
    _ACCESS_LISTS_AND_ATTRIBUTES = 1 | 4

    def _copy_extended(target: Path, copy: Path, seen: os.stat_result) -> None:
        copyfile = ctypes.CDLL(None).copyfile
        if copyfile(os.fsencode(target), os.fsencode(copy), None, _ACCESS_LISTS_AND_ATTRIBUTES):
            raise UnwritableError("its extended attributes could not be kept")
        # The creation date follows the modification date back, and not forward again.
        os.utime(copy, (seen.st_birthtime, seen.st_birthtime))
        os.utime(copy)
        if flags := seen.st_flags & (stat.UF_HIDDEN | stat.UF_NODUMP):
            os.chflags(copy, flags)

else:

    def _copy_extended(target: Path, copy: Path, seen: os.stat_result) -> None:
        """Ratings, labels and access lists live in extended attributes."""
        try:
            names, inherited = os.listxattr(target), os.listxattr(copy)
        except OSError:  # the file system has none
            return
        for name in names:
            value = os.getxattr(target, name)
            if name not in inherited or os.getxattr(copy, name) != value:
                os.setxattr(copy, name, value)
        if "system.posix_acl_access" in set(inherited) - set(names):
            os.removexattr(copy, "system.posix_acl_access")
