"""Syllables in an English word or number as it is spoken, by spelling rules."""
# ruff: noqa: SIM905

import re
import unicodedata
from functools import lru_cache

_EXCEPTIONS = {
    word: count
    for count, words in {
        1: "aisle isle priest bye",
        2: "business maybe wednesday evening naive cafe acne soldier marriage carriage argue "
        "mr mrs dr jr sr vs ok pm naked wicked sacred rugged ragged crooked wretched ocean ruin "
        "chile jesus moses every colonel lawyer brilliant diamond genius genre louis goodbye "
        "canyon choir persuade solely useful useless premier someone tv",
        3: "idea area recipe museum coyote karate sesame simile anyone everyone everything "
        "everywhere everyday whereabouts businesses businessman israel korea beloved theater "
        "theatre nucleus nuclear socrates hercules australia australian parliament italian "
        "behavior behaviour familiar virginia civilian suicide whoever ohio seattle hawaii",
        4: "european everybody apostrophe catastrophe hyperbole epitome etc california "
        "diabetes parentheses hypotheses nevertheless initiative",
    }.items()
    for word in words.split()
}
_INITIALS = frozenset("US UK EU UN USA FBI CIA DNA RNA CEO AI ID IQ UFO ATP CPU URL API".split())
# The first part of a compound keeps its silent e.
_PREFIX = re.compile(
    r"(?:some|home|life|time|safe|side|wide|care|base|house|horse|face|frame|more|there|where|awe"
    r"|fore|else|guide|space|stone|lone|whole|nine|pipe|wave|make|take|ice|eye|ware|like|share"
    r"|trade|gate|note|game|come)(?=[bcdfghklmpstw][a-z]*[aeiouy])"
)
_SUFFIX = re.compile(r"(?<=[a-z]{2}[^aeiou]e)(?:ly|ful(?:ly)?|less(?:ly)?|ness|ments?|m[ae]n|ty)$")
_VOWELS = re.compile(r"[aeiou]+y?(?![aeiou])|[aeiou]+|(?<=[^aeiou])y")
_SILENT = re.compile(
    r"""(?: [^aeiouy]e | [^aeiouycgsxzh]es | [^cs]hes | [^aeiouydt]ed
          | [aeiou]y(?:e|es|ed) | [dr]y(?:e|es|ed) | qu(?:e|es|ed) | [aeioun]gu(?:e|es|ed) )$""",
    re.VERBOSE,
)
_SOUNDED = re.compile(r"(?:[^aeiouylrw]l|[bcgt]r)(?:e|es|ed)$|dred$")
_EXTRA = re.compile(
    r"""(?<![cstg])(?<!ll)i(?=a) | (?<=[cstg])i(?=at) | (?<=[gs])i(?=ant) | (?<=ll)i(?=an[ct])
      | (?<![cstgxh])(?<!ll)(?<!n)i(?=o) | (?<=n)i(?=ou) | (?<=[nd]th)i(?=o) | i(?=u)
      | (?<![gq])u(?=[ao]) | (?<=[^aeiou]g)u(?=ous) | (?<![gq])u(?=i(?:ty|ti|n[aeis]|d$|sm))
      | (?<![gq])u(?=e[lnrt]) | (?<=[aeiou])(?=ings?$)
      | i(?=et) | (?<=[^ct])(?<!fr)(?<!en)i(?=en[ct]) | (?<=^sc)i(?=e) | (?<=^al)i(?=en)
      | (?<=[a-z][^aeiou])(?<!nt)i(?=e(?:rs?|st)$)
      | (?<![gc])e(?=o(?!p)) | (?<=^g)e(?=o(?!rg)) | (?<=cr)e(?=at(?!u))
      | (?<=^r)e(?=a(?:ct|li[szt]|ss|ppe|rra|ff)|i[nmt][^s]|u[ns]|e[lnvsx]) | (?<=^pr)e(?=e[mx])
      | (?<=^c)o(?=o(?:pe|rd)|in[cs]i|ex) | (?<=^p)o(?=e[mt]) | (?<=ch)a(?=o) | (?<=r)o(?=ic)
      | (?<=[a-z]{2}[^aeiouc])e(?=ans?$)(?<!cle) | (?<=^id)e(?=al) | (?<=lin)e(?=ar)
      | (?:[aeiou]s|th)m(?=s?$)
      | ^mc | [^aeiou]i(?=re[sd]?$)""",
    re.VERBOSE,
)
_VOWEL_SOUND_ENDS = re.compile(r"(?:[sxz]|[cs]h|[cgsz]e)$")
_LONGEST_WORD = 45
_ONES = (2, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 3, 1, 2, 2, 2, 2, 3, 2, 2)
_NUMBER = re.compile(r"([$£€]?)([\d,]*)(?:\.(\d+))?(%?)[a-z]*")


@lru_cache(maxsize=100_000)
def count_syllables(word: str) -> int:
    """For one token: `plates`, `didn't`, `well-known`, `U.S.`, `FBI`, `1776` or `$3.50`."""
    if len(parts := re.split(r"[-/:]+", word.strip("-/:"))) > 1:
        return sum(map(count_syllables, parts))
    if any(character.isdigit() for character in word):
        return _figure(word.lower())
    plain = unicodedata.normalize("NFKD", re.sub(r"é(?=e?s?$)", "ay", word))
    letters = re.sub(r"[^a-z']", "", plain.lower().replace("’", "'"))
    stem, _, ending = letters.partition("'")
    if _is_spelt_out(word.replace("’", "'").partition("'")[0], stem):
        return max(len(stem) + 2 * stem.count("w"), 1)
    if ending in ("s", "t", "re", "ll", "ve", "d", "m", ""):
        return _spoken(stem) + _contraction(stem, ending)
    return _spoken(stem + ending)


def _is_spelt_out(word: str, letters: str) -> bool:
    dotted = re.fullmatch(r"(?:[A-Za-z]\.){2,}", word)
    capitals = word.isupper() and not re.search("[aeiouy]", letters) and letters not in _EXCEPTIONS
    return bool(dotted or capitals or word in _INITIALS or letters == "w")


def _contraction(stem: str, ending: str) -> int:
    if ending == "t":  # didn't and isn't, but don't and weren't
        return int(bool(re.search(r"[^aeiou]n$", stem))) - (stem == "weren")
    if ending == "s":
        return int(bool(_VOWEL_SOUND_ENDS.search(stem)))
    return int(ending in ("ll", "ve", "d", "re") and stem.endswith(("t", "d", "s")))


def _spoken(word: str) -> int:
    if known := _EXCEPTIONS.get(word):
        return known
    if word.endswith("s") and word[:-1] in _EXCEPTIONS:
        return _EXCEPTIONS[word[:-1]] + word.endswith("ges")
    if len(word) > _LONGEST_WORD:
        return max(len(_VOWELS.findall(word)), 1)
    if (prefix := _PREFIX.match(word)) and not word.startswith("forest"):
        return 1 + _spoken(word[prefix.end() :])
    if (suffix := _SUFFIX.search(word)) and not re.search("(?:e|p)lements?$", word):
        return _spoken(word[: suffix.start()]) + len(_VOWELS.findall(suffix[0]))
    count = len(_VOWELS.findall(word)) + len(_EXTRA.findall(word))
    count -= bool(_SILENT.search(word)) and not _SOUNDED.search(word)
    count -= word.endswith("ically")
    return max(count, 1)


def _figure(token: str) -> int:
    number = _NUMBER.fullmatch(token)
    if not number:  # H2O, 3x4
        return max(sum(map(count_syllables, re.findall(r"[0-9]+|[a-z]+", token))), 1)
    currency, whole, decimals, percent = number.groups("")
    digits = whole.replace(",", "")
    if len(digits) > 15:
        return sum(_ONES[int(digit)] for digit in digits)
    value = int(digits or 0)
    is_year = whole == digits and not currency and 1100 <= value < 2100 and value // 10 != 200
    count = _whole(value // 100) + (_whole(value % 100) or 2) if is_year else _whole(value) or 2
    if currency and len(decimals) == 2:
        count += _whole(int(decimals))
    elif decimals:
        count += 1 + sum(_ONES[int(digit)] for digit in decimals)
    return count + {"": 0, "£": 1}.get(currency, 2) + 2 * bool(percent)


def _whole(value: int) -> int:
    """Syllables in a whole number; none for zero, which is silent inside a larger one."""
    for size in (10**12, 10**9, 10**6, 1000, 100):
        if value >= size:
            return _whole(value // size) + 2 + _whole(value % size)
    if value >= 20:
        return 2 + (value // 10 == 7) + _whole(value % 10)
    return _ONES[value] if value else 0
