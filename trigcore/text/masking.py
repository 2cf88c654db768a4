"""Words that an author disguises, such as "su*cide" or "ᴋɪʟʟ", spelt plainly. No offset moves."""

import re
from functools import lru_cache

# Where a mask fits several, the first is taken.
_MASKED_WORDS = """
    kill killed killing kills killer die died dies dying dead death deaths murder murdered murders
    murderer murdering suicide suicides suicidal overdose overdosed hanged hanging noose unalive
    rape raped rapes raping rapist assault assaulted molest molested molestation groped incest
    abuse abused abuser abusing abusive torture tortured violence violent stab stabbed strangled
    shoot shot shooting gun guns knife blood bloody bleeding gore corpse kidnap kidnapped kidnapping
    harm harmed harming harms selfharm self cut cuts cutting scars wrist wrists blade
    anorexia anorexic bulimia bulimic purge purging binge starve starving eating disorder
    abortion aborted miscarriage miscarried stillbirth stillborn pregnant pregnancy
    depression depressed psychosis trauma cancer war nazi nazis bomb drugs cocaine heroin addict
    sex sexual sexually porn fuck fucked fucking cock dick pussy bitch whore slut cunt
    nigger niggers faggot faggots fag dyke tranny retard retarded racist slave
"""
# What each mask may stand for. A star, stop or slash may also stand for nothing.
_STANDS_FOR = dict.fromkeys("*#_", "[a-z]?") | dict.fromkeys("./", "")
_STANDS_FOR |= {"@": "a", "4": "a", "3": "e", "!": "i", "1": "[il]", "0": "o", "$": "s", "5": "s"}
_LONGEST_WORD = 24

_MASKS = f"[{''.join(_STANDS_FOR)}]"
_SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdeffghijklmnopqqrstuvwyz")
_BOXED = {first + n: ord("a") + n for first in (0x1F150, 0x1F170, 0x1F1E6) for n in range(26)}
_STYLED = _SMALL_CAPITALS | _BOXED
# Cyrillic and Greek letters that pass for Latin ones.
_BORROWED = str.maketrans(
    "аеорсухіјѕԁһкмтАВЕКМНОРСТХІЈЅοαιυνκρεΑΒΕΗΙΚΜΝΟΡΤΥΧΖ",
    "aeopcyxijsdhkmtABEKMHOPCTXIJSoaiuvkpeABEHIKMNOPTYXZ",
)
# `re` would try each boxed letter in turn, so they are given as one range.
_STYLED_LETTER = f"[{''.join(map(chr, _SMALL_CAPITALS))}{chr(min(_BOXED))}-{chr(max(_BOXED))}]"
_BORROWED_LETTER = f"[{''.join(map(chr, _BORROWED))}]"
# Each of these begins with its rare character, which the scan finds ten times as fast.
_STYLED_RUN = re.compile(f"{_STYLED_LETTER}{_STYLED_LETTER}*")
_BORROWED_RUN = re.compile(f"{_BORROWED_LETTER}{_BORROWED_LETTER}*")
_INNER_MASK = re.compile(f"{_MASKS}(?<=[A-Za-z].){_MASKS}{{0,8}}[A-Za-z](?:{_MASKS}*[A-Za-z])*+")
_WORD_START = re.compile(r"\$?[A-Za-z]+\Z")
_LATIN = re.compile("[A-Za-z]")


def unmask(text: str) -> str:
    if not text.isascii():
        text = _STYLED_RUN.sub(lambda run: run[0].translate(_STYLED), text)
        text = _BORROWED_RUN.sub(_in_latin, text)
    pieces, done = [], 0
    for mask in _INNER_MASK.finditer(text):
        opening = _WORD_START.search(text, max(mask.start() - _LONGEST_WORD, done), mask.start())
        if opening and (plain := _plain_word(opening[0] + mask[0])):
            pieces += [text[done : opening.start()], plain]
            done = mask.end()
    return "".join([*pieces, text[done:]])


def _in_latin(run: re.Match[str]) -> str:
    """Only beside a Latin letter, so that Russian stays Russian."""
    beside = _LATIN.search(run.string, max(run.start() - 1, 0), run.end() + 1)
    return run[0].translate(_BORROWED) if beside else run[0]


@lru_cache(4096)
def _plain_word(masked: str) -> str | None:
    if len(masked) > _LONGEST_WORD:
        return None
    pattern = "".join(_STANDS_FOR.get(each, each) for each in masked.lower())
    fits = re.findall(rf"\b{pattern}\b", _MASKED_WORDS)
    return in_place_of(masked, max(fits, key=len)) if fits else None


def in_place_of(old: str, new: str) -> str:
    """`new`, filled to the length of `old` with soft hyphens, which cleaning drops."""
    return new.ljust(len(old), "\u00ad")
