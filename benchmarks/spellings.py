"""Shows what every real genre tag of the corpus is taken to mean, the commonest first.

python -m benchmarks.spellings CORPORA_FOLDER
"""

import sys
from collections import defaultdict
from pathlib import Path

from genredesk.taxonomy.spellings import genres_meant, is_junk
from genredesk.taxonomy.tree import bundled_taxonomy

if __name__ == "__main__":
    groups = defaultdict(dict)
    for line in Path(sys.argv[1], "lyrics", "genre_strings.txt").read_text("utf-8").splitlines():
        tracks, text = line.split("\t")
        slugs = ", ".join(genres_meant(text, bundled_taxonomy()))
        groups[slugs or ("(junk)" if is_junk(text) else "(none of ours)")][text] = int(tracks)
    for meaning, texts in sorted(groups.items()):
        listed = " | ".join(f"{text} {tracks}" for text, tracks in texts.items())
        print(f"{meaning}: {sum(texts.values())} tracks\n    {listed}")
