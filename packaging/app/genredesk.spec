"""The app for Linux, macOS and Windows: `pyinstaller packaging/app/genredesk.spec`."""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
WORK = Path(workpath)
sys.path[:0] = [str(HERE), str(ROOT)]

import licences
import slimming
from icon import render_icon

analysis = Analysis(
    [ROOT / "genredesk" / "__main__.py"],
    pathex=[ROOT],
    datas=[
        (ROOT / "resources", "genredesk/resources"),
        *copy_metadata("genredesk"),
        *collect_data_files("symusic", subdir="bin"),  # never run, but its import looks for them
    ],
    # Commands, readers, models and tag formats are imported by name, when first needed.
    hiddenimports=collect_submodules("genredesk") + collect_submodules("mutagen"),
    excludes=slimming.UNUSED_MODULES,
)
slimming.drop_unused_files(analysis)
contents = analysis.pure + analysis.binaries + analysis.datas
notices = licences.collect(contents, ROOT, WORK / "licences")
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    # A Windows program has a console always or never, and names that differ in case are one name.
    icon = render_icon(ROOT, WORK / "genredesk.ico", 256)
    programs = [program("GenreDesk", console=False, icon=icon), program("genredesk-cli", icon=icon)]
else:
    programs = [program("genredesk", console=sys.platform != "darwin")]

if sys.platform == "darwin":
    # The bundle is signed as it is made, so nothing can be added to it afterwards.
    analysis.datas += Tree(str(notices), prefix="licences")
app = COLLECT(*programs, analysis.binaries, analysis.datas, name="GenreDesk", upx=False)
folder = Path(app.name)

if sys.platform == "darwin":
    BUNDLE(
        app,
        name="GenreDesk.app",
        icon=render_icon(ROOT, WORK / "genredesk.icns", 1024),
        bundle_identifier="app.genredesk.GenreDesk",
        version=version("genredesk"),
        info_plist={
            "LSApplicationCategoryType": "public.app-category.music",
            "LSMinimumSystemVersion": "14.0",
            # So that the Dock's icon takes a drop, without becoming any file's default program.
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Music",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "None",
                    "LSItemContentTypes": ["public.folder", "public.data"],
                }
            ],
        },
    )
else:
    shutil.copytree(notices, folder / "licences")

if sys.platform == "linux":
    slimming.shrink_linux_libraries(folder)
    render_icon(ROOT, folder / "genredesk.png", 256)
    shutil.copy(HERE / "genredesk.desktop", folder)
    shutil.copy(HERE / "add-to-menu", folder)
