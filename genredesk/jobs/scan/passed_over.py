"""What a scan leaves out: the folders it never enters, and how it counts the rest."""

import os
import re
from collections import Counter

from genredesk.stored_paths import SEPARATOR
from genredesk.wording import counted

SYSTEM_FOLDER = "system folder"
SYSTEM_FILE = "system file"
OTHER_FILE = "other file"
_KINDS_NAMED = 6

# Whole names, in any letter case. None is a plain word that an album could be called by.
_SYSTEM_FOLDERS = (
    # Recycle bins: desktops; Synology, Asustor and TerraMaster; QNAP; Samba; Buffalo; Nextcloud.
    r"\.trash(es|-\d+|-.*)?|\$recycle\.bin|recycle ?bin|network trash folder|network recycle bin.*",
    r"[#@.]recycled?([._ ]?bin)?|\.deleted|trashbox|files_trashbin",
    # Snapshots: NetApp, Synology, QNAP, Btrfs, ZFS, Samba's shadow copies, Time Machine.
    r"[#@.~]snap(shots?)?|@recently-snapshot|@sharesnap|\.zfs|@gmt-[\d.-]+|\.ckpt.*",
    r"backups\.backupdb|\.mobilebackups|\.documentrevisions-v100",
    # Old versions: Syncthing, Resilio, Dropbox, Synology Drive, Qsync, MEGA, GoodSync, Nextcloud.
    r"\.stversions|\.sync(archive|trash)?|\.dropbox\.cache|\.synologyworkingdirectory|\.qsync",
    r"\.debris|_gsdata_|files_versions|\.versions|\.tmp\.drive(up|down)load",
    # Indexes, thumbnails and the like.
    r"@eadir|@tmp|\.@__\w+|@transcode|\.streams|\.wdmc|\.appledouble|\.appledb|__macosx|\.git",
    r"\.spotlight-v100|\.fseventsd|\.temporaryitems|system volume information|lost\+found",
)
_SYSTEM_FOLDER = re.compile("|".join(_SYSTEM_FOLDERS).encode(), re.IGNORECASE)
# "Recycler", "Recycled" and "Trash" are also albums, so what the folder holds decides.
_BIN_CONTENTS = {b"recycler": rb"S-1-5-[\d-]+", b"recycled": rb"INFO2", b"trash": rb"info|expunged"}
_SYSTEM_FILES = (b"thumbs.db", b"desktop.ini")
_DELETED_ON_ANDROID = b".trashed-"


def is_system_folder(parent: bytes, name: bytes) -> bool:
    if sign := _BIN_CONTENTS.get(name.lower()):
        try:
            return any(re.fullmatch(sign, one) for one in os.listdir(parent + name + SEPARATOR))  # noqa: PTH208
        except OSError:
            return False
    return bool(_SYSTEM_FOLDER.fullmatch(name))


def is_deleted(name: bytes) -> bool:
    return name.startswith(_DELETED_ON_ANDROID)


def kind_of(name: bytes) -> str:
    """A file's extension with its dot, if it has a plain one."""
    if name.startswith(b".") or name.lower() in _SYSTEM_FILES:
        return SYSTEM_FILE
    extension = re.search(rb"\.[A-Za-z0-9]{1,10}\Z", name)
    return extension[0].decode().lower() if extension else OTHER_FILE


def file_count(kinds: Counter[str]) -> int:
    return kinds.total() - kinds[SYSTEM_FOLDER]


def summary(kinds: Counter[str], most: int | None = _KINDS_NAMED) -> str:
    """As "Passed over 14 files (12 .jpg, 2 .pdf) and 1 recycle bin, snapshot or system folder"."""
    files = Counter({kind: count for kind, count in kinds.items() if kind != SYSTEM_FOLDER})
    named = sorted(files.items(), key=lambda item: (-item[1], item[0]))[:most]
    parts = [f"{n:,} {kind}" if kind[0] == "." else counted(n, kind) for kind, n in named]
    if rest := files.total() - sum(count for _, count in named):
        parts.append(f"{rest:,} more")
    told = [f"{counted(files.total(), 'file')} ({', '.join(parts)})"] if files else []
    if kinds[SYSTEM_FOLDER]:
        told.append(counted(kinds[SYSTEM_FOLDER], "recycle bin, snapshot or system folder"))
    return "Passed over " + " and ".join(told) if told else ""
