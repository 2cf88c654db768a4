"""An author's tags to our labels."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

from trigcore.document import AuthorTags
from trigcore.readers.blocks import plain_letters
from trigcore.readers.cancelling import check_cancelled

PLURAL = r"(?:['’]?s|\(s\))?"
WARNING_LABEL = (
    rf"(?:[tc]/?w{PLURAL}(?: ?[/&] ?[tc]ws?)?|(?:trigger|content)(?: ?/ ?\w+)?[ -]"
    rf"(?:warning|note|notice|advisory){PLURAL})"
)
_TAG_FIELD = re.compile(rf"warning|tags|genre|rat(?:ing|ed)|^(?:{WARNING_LABEL}|triggers)$", re.I)
_CHOSE_NOT = re.compile(r"cho+se not to (?:use (?:archive )?warnings|warn)", re.I)
_NONE_APPLY = re.compile(r"no (?:archive )?warnings apply", re.I)
_ARCHIVE_WARNING = re.compile(
    r"graphic depictions of violence|major character death|rape/non-con|underage(?: sex)?", re.I
)

_ANIMAL = r"(?:animal|pet|dog|cat|horse|puppy|kitten|bird|rabbit)s?"
_PERSON = (
    r"(?:character|child|infant|baby|parent|mother|father|sibling|brother|sister|spouse|partner"
    r"|friend|relative|family member|loved one)s?"
)

# Phrases that declare a label wherever they stand in a tag.
_ANYWHERE = {
    "pornographic-content": r"smut\w*|porn|pwp|(?:explicit|graphic) sex(?:ual content)?"
    r"|(?:oral|anal|vaginal|rough) sex|(?:blow|hand) ?jobs?",
    "violence": r"violence|torture|murders?|beatings?|stabbings?|shootings?|massacres?|killings?",
    "death": rf"(?:{_PERSON}|parental|family) deaths?|(?:death|loss) of (?:\w+ ){{0,2}}{_PERSON}"
    r"|mcd|murders?|grief|mourning|funerals?|dies",
    "sexual-assault": r"raped?|non ?con|dub ?con|dubious consent|molestation"
    r"|sexual(?:ly)? (?:assault|abuse|violence|coercion)d?|non ?consensual (?:sex|touching)",
    "abuse": r"(?:domestic|emotional|physical|psychological|verbal|sexual|spousal|child) abuse"
    r"|(?:parental|familial|partner|elder|mental|financial) abuse"
    r"|domestic violence|abusive|gaslighting",
    "blood": r"gore|gory|bleeding|bloodshed|blood (?:loss|drinking|play)|bloodplay",
    "suicide": r"suicid(?:e|es|al)(?! squad| mission)"
    r"|kill(?:s|ed|ing)? (?:him|her|them|my)sel(?:f|ves)|t(?:akes?|aking|ook) \w+ own life",
    "pregnancy": r"pregnan(?:t|cy|cies)|mpreg",
    "child-abuse": r"child(?:hood)? (?:\w+ )?(?:abuse|neglect)|abusive (?:parent|father|mother)s?",
    "incest": r"incest(?:uous)?|twincest",
    "homophobia": r"(?:homo|bi|lesbo|queer)phobi[ac]",
    "self-harm": r"self ?(?:harm(?:ing)?|injury|mutilation)",
    "dying": r"terminal(?:ly)? ill(?:ness|nesses)?|death ?bed",
    "kidnapping": r"kidnap(?:s|ped|ping|pings)?|abduct(?:ed|ions?)|captivity|hostages?",
    "mental-illness": r"mental(?:ly)? (?:ill(?:ness|nesses)?|health|breakdown|institutions?)"
    r"|(?<!great )depression|c?ptsd|post ?traumatic stress|(?:panic|anxiety) attacks?|psychosis"
    r"|schizophrenia|bipolar|ocd|(?:anxiety|personality|identity|compulsive) disorder",
    "dissection": r"dissection|vivisection|autopsy|autopsies|dismemberment",
    "eating-disorders": r"eating disorders?|disordered eating|anorexi[ac]|bulimi[ac]|binge eating",
    "body-hatred": r"body (?:hatred|image|dysmorphi[ac])|dysphoria",
    "childbirth": r"child ?birth|giving birth|labou?r and delivery",
    "racism": r"racis[mt]|racial slurs?|anti ?semiti(?:sm|c)",
    "sexism": r"sexis[mt]",
    "miscarriages": r"miscarriages?(?! of justice)|still ?birth|stillborn|pregnancy loss",
    "transphobia": r"transphobi[ac]|transmisogyny|misgendering|dead ?naming",
    "abortion": r"abortions?",
    "fat-phobia": r"fat ?(?:phobi[ac]|shaming)",
    "animal-death": rf"{_ANIMAL} (?:deaths?|dies|die|(?:is|gets) (?:killed|shot|put down))|pet loss"
    rf"|(?:death|loss) of (?:an? |the )?{_ANIMAL}|dead {_ANIMAL}",
    "ableism": r"able?is[mt]",
    "classism": r"classis[mt]",
    "misogyny": r"misogyn(?:y|ist|istic)",
    "animal-cruelty": r"animal (?:cruelty|abuse|harm|neglect)|(?:cruelty|harm) to animals",
    "war": r"world war|(?:american|spanish|english) civil war|war (?:crimes?|zones?|trauma)"
    r"|wartime|warfare|wwii?|ww[12]",
    "addiction": r"addict(?:s|ed|ions?)?|alcoholi(?:sm|cs?)(?! drink| beverage)|overdos(?:es?|ing)"
    r"|(?:drug|substance|alcohol) (?:abuse|misuse|dependenc[ey])|(?:drug|substance) use",
}
# Words that declare a label only alone: not in "Death Eaters", "Blood Magic" or "Drug Abuse".
_ALONE = {
    "pornographic-content": r"sex|sexual content|sex scenes?|lemons?",
    "death": r"deaths?",
    "abuse": r"abuse",
    "blood": r"blood",
    "underage": r"under ?age(?: sex)?",
    "self-harm": r"cutting|sh",
    "sexual-assault": r"sa",
    "eating-disorders": r"ed",
    "dying": r"dying",
    "mental-illness": r"anxiety",
    "childbirth": r"birth",
    "war": r"wars?|combat|battles?",
    "addiction": r"drugs|withdrawal|relapse",
}
_QUALIFIER = (
    r"implied|referenced|references?|past|mentions?|mentioned|discussions?|depictions?|graphic|non"
    r"|explicit|mild|minor|major|brief|heavy|some|slight|lots|a|lot|bit|little|of|to|for|tw|cw"
    r"|trigger|content|warnings?|canon|canonical|typical|temporary|attempted|off|screen|aftermath"
    r"|on|page|themes?|scenes?|descriptions?|also|there|is|are|s|will|be|plenty|just|only"
)
_WHERE = r"(?:ahead|below|throughout|(?:in|at|near|towards) (?:this|the|later|chapter))\b.*"
_CLAUSE_BREAK = re.compile(
    r"(?:^|\s)[-–—*]\s|[,;.:!?|•#()\[\]–—]|\b(?:but|yet|except|though|if|unless)\b"
)
_ITEM_BREAK = re.compile(r"[/&+]|\b(?:and|plus|just|only)\b")
# Words that introduce a list, as in "this chapter contains blood".
_LEAD_IN = re.compile(
    r"^.*\b(?:contains?|includes?|features?|has|depicts|discusses|involves|deals? with"
    r"|(?:warnings?|[tc]ws?|up|out) (?:for|about|of)) "
)
_DENIAL = (
    r"\b(?:no|nobody|never|without|zero|free of|(?:not|(?:is|does|do|wo)n t)"
    r"(?! (?:\w+ )?(?:graphic|explicit|detailed)))\b(?! beta)"
)
# A denial covers the next few words, and items joined by "or", but not "not for those upset by".
_NEAR = r"(?: (?!(?:for|with|by|about|read|like|to|handle)\b)\w+){0,3}"
# These end an item, even where no comma follows: "no happy ending suicide".
_ITEM_END = r"(?:smut|comfort|ending|fluff|plot|romance|spoilers)\b"
_DENIED = re.compile(rf"{_DENIAL}(?:{_NEAR} n?or){{0,4}}(?!{_NEAR} {_ITEM_END}){_NEAR} $")
_ANY_DENIAL = re.compile(_DENIAL)
_PET = re.compile(rf"\b{_ANIMAL} $")
_BULLET = re.compile(r"\n(?:\s*[-*•–]|\n|(?=[^\n]{1,30}(?:\n|$)))")
LONGEST_TAG = 200


def author_tags(
    fields: Iterable[tuple[str, str]], subjects: list[str], warnings: Iterable[str] = ()
) -> AuthorTags:
    """From a tag block or, failing that, from metadata that holds an archive's warnings.

    `warnings` are the author's own sentences. Those that name a label count as tags.
    """
    values = [value for label, value in fields if is_tag_field(label)]
    if not values and any(map(_is_from_archive, subjects)):
        values = subjects
    tags = [tag for value in values for tag in _tags_in(value)]
    tags += [tag for text in warnings for tag in _tags_in(_BULLET.sub(",", text)) if labels_in(tag)]
    # Calibre can write the plugin's findings into a book's subjects. They are not the author's.
    raw = tuple(dict.fromkeys(tag for tag in tags if not tag.startswith("trigcore:")))
    labels = {label for tag in raw for label in labels_in(tag)}
    if "kidnapping" in labels:
        labels.add("abduction")
    return AuthorTags(raw, tuple(sorted(labels)), _stance(raw))


def is_tag_field(label: str) -> bool:
    return bool(_TAG_FIELD.search(label))


def claimed_tags(value: str) -> str:
    """A field without its bare denials, which a model would take for mentions."""
    return ", ".join(
        tag for tag in _tags_in(value) if tag.count(" ") > 3 or not _ANY_DENIAL.search(_words(tag))
    )


def labels_in(tag: str) -> set[str]:
    from trigcore.text import unmask  # it imports NumPy, which most readings do without

    check_cancelled()
    labels: set[str] = set()
    plain = plain_letters(unmask(unicodedata.normalize("NFKC", tag)))
    for clause in _CLAUSE_BREAK.split(plain.casefold()):
        # "No Rape/Non-Con" denies one thing twice, and "no smut/suicide" only the first of two.
        found = [each for item in _ITEM_BREAK.split(clause) for each in _mentions(_words(item))]
        denied = {label for label, is_denied in found if is_denied}
        labels |= {label for label, _ in found} - denied
    return labels


def _tags_in(value: str) -> Iterator[str]:
    return filter(None, (" ".join(tag.split()) for tag in value.split(",")))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _is_from_archive(tag: str) -> bool:
    return bool(_ARCHIVE_WARNING.fullmatch(tag) or _CHOSE_NOT.search(tag) or _NONE_APPLY.match(tag))


def _stance(
    raw: tuple[str, ...],
) -> Literal["untagged", "tagged", "no-warnings-apply", "chose-not-to-warn"]:
    if any(map(_CHOSE_NOT.search, raw)):
        return "chose-not-to-warn"
    if any(map(_NONE_APPLY.match, raw)) and not any(map(_ARCHIVE_WARNING.fullmatch, raw)):
        return "no-warnings-apply"
    return "tagged" if raw else "untagged"


def _mentions(item: str) -> Iterator[tuple[str, bool]]:
    """Each label that the words name, and whether they deny it."""
    for label, phrase in _phrases().items():
        for match in phrase.finditer(item):
            before = item[max(0, match.start() - LONGEST_TAG) : match.start()]
            if not (label == "death" and match[0] == "dies" and _PET.search(before)):
                yield label, bool(_DENIED.search(before))
    if not _ANY_DENIAL.search(item):
        for each in _LEAD_IN.sub("", item[-LONGEST_TAG:]).split(" or "):
            if (word := _lone_word().fullmatch(each)) and word.lastindex:
                yield list(_ALONE)[word.lastindex - 1], False


# These take longer to compile than a short story takes to read, and most stories have no tags.
@cache
def _phrases() -> dict[str, re.Pattern[str]]:
    return {label: re.compile(rf"\b(?:{words})\b(?! free)") for label, words in _ANYWHERE.items()}


@cache
def _lone_word() -> re.Pattern[str]:
    """Has one group for each label of `_ALONE`."""
    words = "|".join(f"({words})" for words in _ALONE.values())
    return re.compile(rf"(?:(?:{_QUALIFIER}) )*+(?:{words})(?: (?:{_QUALIFIER}))*(?: {_WHERE})?")
