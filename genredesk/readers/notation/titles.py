"""Titles and composers, where a score has them both as properties and printed on its page."""

import re

from genredesk.folding import folded_words

# What notation programs write where the person typed nothing, in the languages they come in.
_UNTITLED = (
    "untitled|unbenannte?|ohne titel|sans titre|sin t[ií]tulo|sem t[ií]tulo|senza titolo"
    "|zonder titel|naamloze?|sense t[ií]tol|bez (?:tytułu|nazwy|názvu|naslova)|nepojmenovaná"
    "|namnlöst?|utan titel|unavngivet|uden titel|uten (?:navn|tittel)|nimetön|névtelen|cím nélküli"
    "|fără titlu|başlıksız|[iİ]simsiz|adsız|без назв(?:ания|и)|безымянная|χωρίς τίτλο"
    "|無題の?|名称未設定の?|未命名|无标题|無標題|제목 ?없[는음]"
)
_SCORE = (
    "score|parti(?:tur[aeă]?|tion|tuur|tuuri|ção)|partytura|spartito|kotta|nota|noter"
    "|партитура|παρτιτούρα|スコア|楽譜|[乐总]谱|[樂總]譜|악보"
)
_COMPOSER = (
    "composer|[ck]omponist|composit(?:eur|ore?)|kompozytor|skladatel|kompositör|säveltäjä"
    "|zeneszerző|compozitor|besteci|композитор|συνθέτης|作曲[者家]?|작곡[가자]?"
)
_PLACEHOLDER = re.compile(
    rf"(?:(?:{_SCORE}) ?)?(?:{_UNTITLED})(?: ?(?:{_SCORE}))?|(?:{_COMPOSER})(?: ?[/／・] ?\w+)?"
    r"|music21(?: fragment)?|(?:sub)?title|(?:unter)?titel|(?:sous-)?titre|(?:sub)?título",
    re.IGNORECASE,
)
_TWO_ROLES = re.compile(r"[^/]+/[^/]+")  # "Composer / arranger" in a language not listed


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def choose_title(work: str, movement: str, printed: str) -> str:
    """A lone property that has no word of the printed title is a default that nobody changed."""
    if work not in movement and movement not in work:
        return f"{work}: {movement}"
    stated = max(work, movement, key=len)
    is_default = set(folded_words(stated)).isdisjoint(folded_words(printed))
    return printed if printed and is_default else stated


def choose_composer(stated: str, printed: str) -> str:
    return printed if printed and (not stated or _TWO_ROLES.fullmatch(stated)) else stated
