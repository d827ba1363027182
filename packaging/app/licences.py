"""Gathers the licences of whatever a build really holds."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Collection, Iterator
from importlib.metadata import Distribution, distribution, distributions, version
from pathlib import Path

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|authors)(?!.*\.pyc?$)", re.IGNORECASE)
DEBIAN_TEXTS = Path("/usr/share/common-licenses")
HERE = Path(__file__).parent
PREAMBLE = """\
GenreDesk {version} is free software under the GNU General Public License, version 3 or later
(GPL-3.0.txt). It comes with no warranty. This app also holds the work of others.
"""
# Of a wheel's files, those that are not its own code: a folder of them, or loose beside Qt's.
VENDORED = re.compile(
    r"""(\.libs|/\.dylibs|symusic/bin)/[^/]+$
    | (pyside6|shiboken6)/(qt/lib/)?[^/]+\.(dll|dylib|so\.[\d.]+)$""",
    re.VERBOSE,
)


def collect(contents: list[tuple[str, str, str]], root: Path, folder: Path) -> Path:
    """Fills the folder, given PyInstaller's list of (name, source, kind)."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    sources = {Path(source).resolve() for _, source, _ in contents if source}
    shutil.copy(root / "LICENSE", folder / "GPL-3.0.txt")
    lines = [
        PREAMBLE.format(version=version("genredesk")),
        *native_libraries(sources, folder),
        "The licence texts of the following are beside this file, by name.\n",
        _python(folder),
        *(_package(package, folder) for package in _packages(sources)),
        *_system_libraries(sources, folder),
    ]
    (folder / "README.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def native_libraries(sources: Collection[Path], folder: Path) -> Iterator[str]:
    """A notice for each library that a wheel has brought, whose texts are copied to the folder."""
    names = {path.name for path in sources if VENDORED.search(path.as_posix().lower())}
    unknown = set(names)
    for name, library in tomllib.loads((HERE / "libraries.toml").read_text("utf-8")).items():
        files = {file for file in names if re.match(f"(?i)(lib)?({library['files']})", file)}
        unknown -= files
        if files:
            texts = [f"{text}.txt" for text in library.get("texts", [])]
            for text in texts:
                shutil.copy(HERE / "licence_texts" / text, folder)
            where = f"  Text: {', '.join(texts)}\n" if texts else ""
            yield f"{name}\n  {library['licence']}\n{where}  Source: {library['source']}\n"
    if unknown:
        raise LookupError(f"libraries.toml has no licence for {', '.join(sorted(unknown))}")


def _python(folder: Path) -> str:
    home = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    shutil.copy(Path(home) / "LICENSE.txt", folder / "Python.txt")
    return f"Python {platform.python_version()}: PSF-2.0"


def _packages(sources: set[Path]) -> list[Distribution]:
    # The program that starts the app is PyInstaller's, under an exception to its GPL.
    found = {"pyinstaller": distribution("pyinstaller")}
    for package in distributions():
        home = Path(str(package.locate_file(""))).resolve()
        if package.name != "genredesk" and any(home / f in sources for f in package.files or []):
            found[package.name.lower()] = package
    return [found[name] for name in sorted(found)]


def _package(package: Distribution, folder: Path) -> str:
    for file in package.files or []:
        if file.parts[0].endswith(".dist-info") and LICENCE_FILE.search(file.name):
            target = folder.joinpath(package.name, *file.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), target)
    metadata = package.metadata
    classified = [
        classifier.rpartition(" :: ")[2]
        for classifier in metadata.get_all("Classifier", [])
        if classifier.startswith("License ::")
    ]
    name = metadata.get("License-Expression") or ", ".join(classified) or "see its folder"
    return f"{package.name} {package.version}: {name}"


def _system_libraries(sources: set[Path], folder: Path) -> Iterator[str]:
    """Those copied from the Linux system that builds the app, which must be based on Debian."""
    names = [path.name for path in sources if path.parent.match("lib/*-linux-gnu")]
    if not names:
        return
    listing = _dpkg("--search", *(f"*-linux-gnu/{name}" for name in names))
    for package in sorted({line.partition(": ")[0] for line in listing.splitlines()}):
        name = package.partition(":")[0]
        (folder / name).mkdir()
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
        yield _dpkg("--show", "--showformat=${Package} ${Version}: see its folder", package)
    shutil.copytree(DEBIAN_TEXTS, folder / DEBIAN_TEXTS.name)  # those files refer to these


def _dpkg(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)
