"""Makes this folder's files. Run it from a checkout of 6a868d3, with /music absent:

python PATH/TO/make.py
"""

import json
import os
import random
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

sys.path.insert(0, ".")

from tests import sounds, tagged

HERE = Path(__file__).parent
ROOT = Path("/music")
MUSIC = ROOT / "collection"
LIBRARY = ROOT / "library.db"
CODECS = {"mp3": "libmp3lame", "opus": "libopus", "m4a": "aac"}


def run(*arguments):
    command = [sys.executable, "-m", "genredesk", "--library", LIBRARY, *arguments]
    environment = os.environ | {"GENREDESK_DATA": str(ROOT / "data")}
    return subprocess.run(
        list(map(str, command)), env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def tunes(name, count, metre, keys, lengths, chords):
    """One file for each made-up tune, by three composers."""
    chance = random.Random(name)
    (MUSIC / name).mkdir(parents=True)
    for number in range(1, count + 1):
        bars = [
            f'"{chance.choice(chords)}"' + "".join(chance.choice("DEFGABcde") + n for n in lengths)
            for _ in range(24)
        ]
        (MUSIC / name / f"{name} {number}.abc").write_text(
            f"X:1\nT:{name} {number}\nC:{name} composer {number % 3}\nM:{metre}\nL:1/8\n"
            f"K:{chance.choice(keys)}\n{'|'.join(bars)}|]\n"
        )


def recording(name, genre, seed):
    path = MUSIC / "Recordings" / name
    path.parent.mkdir(exist_ok=True)
    sound = sounds.band(seconds=6, tempo=90 + 15 * seed, seed=seed)
    sounds.save(path, sound, codec=CODECS[path.suffix[1:]])
    tagged.retag(path, genre, path.stem, f"Band {seed}")


ROOT.mkdir()
shutil.copytree("resources/samples", MUSIC / "Samples")
tunes("Lisboa", 6, "2/4", ["Am", "Dm"], ["3", ""], ["Am", "E7", "Dm"])
tunes("Garage", 6, "4/4", ["E", "A"], [""] * 8, ["E", "A", "B"])
for seed, (name, genre) in enumerate(
    [("Alfama.mp3", None), ("Basement.opus", "Rock"), ("Cellar.m4a", "Pop"), ("Dock.mp3", "Reggae")]
):
    recording(name, genre, seed)
samples, recordings = MUSIC / "Samples", MUSIC / "Recordings"

run("scan", MUSIC, "--jobs", 1)
run("tag", MUSIC / "Lisboa", recordings / "Alfama.mp3", "--genre", "Fado")
run("tag", MUSIC / "Garage", recordings / "Basement.opus", "--genre", "Punk")
run("tag", recordings / "Cellar.m4a", "--genre", "Soul", "--genre", "Disco")
run(
    "tag", samples / "Late Fee Blues.mid", "--genre", "Blues", "--tag", "live", "--tag", "très lent"
)
run("tag", samples / "Late Fee Blues.mid", "--note", "Second chorus is cut; 要確認")
run("tag", samples / "Two dance tunes.abc", "--piece", 1, "--genre", "Ceilidh")
run("tag", samples / "Invention in G minor.mxl", "--genre", "academic")
run("tag", samples / "Easy Reading.mid", "--genre", "Skiffle")
(ROOT / "sheet.csv").write_text(f"path,genres\n{samples / 'Tarde na varanda.mid'},Bossa nova\n")
run("import", ROOT / "sheet.csv")
run("accept", "Iron", "--min-confidence", 0.3, "--yes")
run("genres", "move", "Fado", "popular")
run("genres", "move", "Punk", "popular")
run("genres", "move", "blues", "jazz")
run("genres", "rename", "hiphop", "Rap")
run("genres", "rename", "Ceilidh", "Céilí")
run("genres", "merge", "Skiffle", "folk")
run("genres", "merge", "country", "folk")
run("threshold", 0.7)
run("remove", "Overdue", "--yes")
# What confirming a suggestion in the window does.
confirm = f"""
from pathlib import Path
from genredesk.library import browse, decisions
from genredesk.library.database import Library
with Library(Path("{LIBRARY}")) as library:
    decisions.confirm(library, browse.find(library, "Catalogue"))
"""
subprocess.run([sys.executable, "-c", confirm], check=True)
run("retrain", "--trust", "Dock", "--switch")
run("models", "export", HERE / "exported.gdmodel")
run("write", "--mode", "replace", "--yes")
run("tag", samples / "Mirror Ball Monday.mid", "--genre", "Polka")
run("undo")

answers = {
    name: [json.loads(line) for line in run(name, "--json").splitlines()]
    for name in ("list", "history", "genres", "models")
}
(HERE / "answers.json").write_text(json.dumps(answers, ensure_ascii=False, indent=0) + "\n")
with zipfile.ZipFile(HERE / "library.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for file in [LIBRARY, *ROOT.glob("library.db.models/*"), *sorted(MUSIC.rglob("*.*"))]:
        archive.write(file, file.relative_to(ROOT))
