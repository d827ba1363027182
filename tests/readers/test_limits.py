import struct
from pathlib import Path

import pytest

from genredesk.errors import UnreadableError
from genredesk.readers import limits, read_pieces
from genredesk.readers.musicxml import score as musicxml
from tests.readers import one_tune
from tests.readers.oversized import OVERSIZED, write


@pytest.mark.parametrize(("name", "limit", "make"), OVERSIZED, ids=[row[0] for row in OVERSIZED])
def test_an_input_past_a_limit_is_refused_with_the_limit(tmp_path, name, limit, make):
    path = write(tmp_path / name, make)
    with pytest.raises(UnreadableError, match=f"over the limit of {limit.most:,} {limit.unit}"):
        read_pieces(path)
    path.unlink()


def test_a_zip_that_lies_about_its_size_is_not_unpacked():
    size = 3_000_000
    data = one_tune.zipped({"a.xml": bytes(size)})
    with pytest.raises(UnreadableError, match="damaged"):
        musicxml.read(data.replace(struct.pack("<I", size), struct.pack("<I", 100)))


def test_deep_nesting_and_growing_entities_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for text in (
        "<score-partwise>" * 1000 + "</score-partwise>" * 1000,
        f'<!DOCTYPE a [<!ENTITY e0 "la">{entities}]><score-partwise version="&e12;"/>',
    ):
        with pytest.raises(UnreadableError, match="XML"):
            musicxml.read(text.encode())


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs/reference/formats.md").read_text("utf-8")
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert [limit for limit in stated if f"| {limit.most:,} | {limit.unit}" not in manual] == []
