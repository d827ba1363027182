"""Runs the tests and the built app on Windows Python, under Wine on Debian 12.

    python -m tools.windows [setup] [tests] [build] [app]

Without a step it takes all four. It needs Debian's wine, wine64 and binutils, and uv and
micromamba. Wine is not NTFS, a virus scanner or a screen, and the app built here is not for
shipping: it has a stand-in for a library of Windows.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import wave
from pathlib import Path, PureWindowsPath

import platformdirs

ROOT = Path(__file__).resolve().parents[1]
HOME = platformdirs.user_cache_path("genredesk-windows")
PYTHON = HOME / "python"
PACKAGES = PYTHON / "Lib" / "site-packages"


def on_drive(path: Path) -> str:
    return str(PureWindowsPath("Z:/", path))


def wine(*command: str | Path, with_python: bool = True, capture: bool = False) -> str:
    """Runs a Windows program, and stops if it fails."""
    settings = {
        "WINEPREFIX": str(HOME / "prefix"),
        "WINEDEBUG": "-all",
        # No offers to install Mono or Gecko, no debugger, and Python's own C runtime, since
        # Wine's lacks a function that numpy calls.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b",
        "LANG": "C.UTF-8",
        "QT_QPA_PLATFORM": "offscreen",
    }
    if with_python:
        settings["WINEPATH"] = f"{on_drive(PYTHON)};{on_drive(PYTHON / 'Library' / 'bin')}"
        settings["PYTHONPATH"] = on_drive(ROOT)
        settings["PYTHONPYCACHEPREFIX"] = on_drive(HOME / "bytecode")
    with subprocess.Popen(
        ["wine", *command],
        cwd=ROOT,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # Windows Python cannot start on a file or terminal of Linux
        stderr=subprocess.STDOUT,
    ) as program:
        said = b""
        while program.stdout and (more := os.read(program.stdout.fileno(), 65536)):
            said += more
            os.write(sys.stdout.fileno(), b"" if capture else more)
    text = said.decode(errors="replace")
    if program.returncode:
        raise SystemExit(f"{text * capture}{command} failed")
    return text


def setup() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = project["dependency-groups"]
    wanted = [*project["project"]["dependencies"], *groups["dev"], *groups["packaging"]]
    shutil.rmtree(PYTHON, ignore_errors=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--root-prefix", str(HOME / "mamba")]
    create += ["--platform", "win-64", "--channel", "conda-forge", "--prefix", str(PYTHON)]
    subprocess.run([*create, "python=3.12"], check=True)
    install = ["uv", "pip", "install", "--quiet", "--target", str(PACKAGES), "--only-binary=:all:"]
    subprocess.run(
        [*install, "--python-platform=windows", "--python-version=3.12", *wanted], check=True
    )
    version = project["project"]["version"]
    (record := PACKAGES / f"genredesk-{version}.dist-info").mkdir()
    (record / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: genredesk\nVersion: {version}\n"
    )
    shutil.copy(PYTHON / "LICENSE_PYTHON.txt", PYTHON / "LICENSE.txt")
    wine("winecfg", "-v", "win10")
    _do_without_what_wine_lacks()


def _do_without_what_wine_lacks() -> None:
    """Wine 8 has no WMI, no CopyFile2, and no ICU library, without which Qt does not load."""
    (PYTHON / "DLLs" / "_wmi.pyd").unlink()
    (PACKAGES / "sitecustomize.py").write_text("import _winapi\n\ndel _winapi.CopyFile2\n")
    qt = (PACKAGES / "PySide6" / "Qt6Core.dll").read_bytes()
    names = sorted({name.decode() for name in re.findall(rb"\b(?:ucnv_|UCNV_)\w+(?=\0)", qt)})
    with tempfile.TemporaryDirectory() as folder:
        labels = "".join(f".global {name}\n{name}:\n" for name in names)
        Path(folder, "stub.s").write_text(f"{labels}mov $0, %eax\nret\n")
        Path(folder, "stub.def").write_text("\n".join(["EXPORTS", *names]))
        for command in (
            ["as", "-o", "stub.o", "stub.s"],
            ["objcopy", "--output-target=pe-x86-64", "stub.o"],
            ["ld", "-mi386pep", "--dll", "-e0", "stub.o", "stub.def", f"-o{PYTHON}/icuuc.dll"],
        ):
            subprocess.run(command, cwd=folder, check=True)


def tests(*arguments: str) -> None:
    wine(PYTHON / "python.exe", "-m", "pytest", "-p", "no:cacheprovider", "-rfEs", *arguments)


def build() -> None:
    places = "--distpath", on_drive(HOME / "dist"), "--workpath", on_drive(HOME / "build")
    program = "-m", "PyInstaller", "--noconfirm", "--log-level=ERROR", *places
    wine(PYTHON / "python.exe", *program, "packaging/app/genredesk.spec")


def app() -> None:
    """The built app must scan, write, undo and retrain with no Python in reach."""
    shutil.copy(PYTHON / "ucrtbase.dll", HOME / "dist" / "GenreDesk")  # in place of Wine's
    with tempfile.TemporaryDirectory() as folder:
        music = Path(shutil.copytree(ROOT / "resources" / "samples", Path(folder, "Müsic [1]")))
        tape = music / "Tape.wav"
        with wave.open(str(tape), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes(range(256)) * 500)
        untagged = tape.read_bytes()

        def genredesk(*arguments: str) -> str:
            program = HOME / "dist" / "GenreDesk" / "genredesk-cli.exe"
            library = "--library", on_drive(Path(folder, "library.db"))
            return wine(program, *library, *arguments, with_python=False, capture=True)

        genredesk("scan", on_drive(music))
        listed = [
            json.loads(line) for line in genredesk("list", "--json").splitlines() if "{" in line
        ]
        _expect(len(listed) > 10 and any(row["suggestion"] for row in listed), "scan")
        genredesk("tag", on_drive(tape), "--genre", "Blues")
        genredesk("write")
        _expect(b"Blues" in tape.read_bytes(), "write")
        genredesk("undo")
        _expect(b"Blues" not in tape.read_bytes() and untagged[44:] in tape.read_bytes(), "undo")
        genredesk("tag", on_drive(music / "Two dance tunes.abc"), "--genre", "Ceilidh")
        genredesk("retrain", "--switch")
        _expect(
            "ceilidh" in genredesk("classify", "--json", on_drive(music / "Iron Stacks.mid")),
            "retrain",
        )


def _expect(worked: bool, command: str) -> None:
    if not worked:
        raise SystemExit(f"The app's {command} gave a wrong result")
    print(f"The app's {command} works")


if __name__ == "__main__":
    steps = {"setup": setup, "tests": tests, "build": build, "app": app}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=list(steps), metavar="STEP")
    for step in parser.parse_args().steps:
        steps[step]()
