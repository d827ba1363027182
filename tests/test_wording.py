import pytest

from genredesk.wording import counted, percent


@pytest.mark.parametrize(
    ("share", "shown"), [(0.8999, "89%"), (0.9, "90%"), (0.57, "57%"), (1, "99%"), (0.004, "<1%")]
)
def test_a_percentage_never_overstates(share, shown):
    assert percent(share) == shown


def test_plurals():
    assert [counted(n, "piece") for n in (0, 1, 1200)] == ["0 pieces", "1 piece", "1,200 pieces"]
