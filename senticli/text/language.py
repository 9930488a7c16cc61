"""Tells another language from Chinese internet slang, in a post that has no Chinese character.

This decides only whether a post is labeled. What it means is left to the model.
"""

import re
import unicodedata

from senticli.text.rules import EMOTICON

#: Pinyin abbreviations, laughter and faces that only Chinese posts use.
_SLANG = re.compile(
    r"yyds+|xswl+|awsl+|kswl|kdl|szd|xs|xfxy|nsdd|u1s1|yysy|zqsg|dbq|srds|bhys|yygq|nbcs|dddd|xdm"
    r"|jms|plmm|tql|wdnmd|[tn]md|tm|cnm|nmsl|mmp|mdzz|sb|nb|nt|wc|woc+|wocao|niubi|hehe|emo|emm+"
    r"|hh+|h?i?a(?:hia)+|orz+|otz|q[aw]q|t[aov]t|o[vw]o"
)
#: Interjections that Chinese and English posts share.
_SHARED = re.compile(r"ok+|okay|lol|wow+|omg|a?(?:ha){2,}h?|(?:he){2,}|([a-z])\1+")
_WORD = re.compile(r"u1s1|[^\W\d_]{2,}")
_VOWEL = re.compile("[aeiou]")
_EMOTICON = re.compile(EMOTICON)


def is_other_language(text: str) -> bool:
    """Return whether a cleaned post has more foreign words than slang, and no emoticon."""
    if _EMOTICON.search(text):
        return False
    words = _WORD.findall(text)
    slang = [word for word in words if _SLANG.fullmatch(word)]
    return sum(map(_is_foreign, words)) > len(slang)


def _is_foreign(word: str) -> bool:
    if _SLANG.fullmatch(word) or _SHARED.fullmatch(word):
        return False
    if not word.isascii():  # a face such as (ノД`) is a letter or two of mixed scripts
        scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
        return len(scripts) == 1 or len(word) > 3
    # New abbreviations appear all the time, and nearly all are the consonants that start syllables.
    return bool(_VOWEL.search(word))
