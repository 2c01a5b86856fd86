"""Undo what lemmatisers write into a lemma besides the word."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_PLACEHOLDER = re.compile(r"@\w+@|-[A-Z]+-|<[\w-]+>|UNKNOWN|--?|[_*|]?")
_ANY_MARK = r"^$|[@<|#+=_*~]|^-|-\d+$|^UNKNOWN$"
_SENSE = re.compile(r"(?<=[^\W\d])(:\d+|\.\.\w+\.\d+|(-\d+)?_[\^;:,].*|-\d)$")  # Sparv; Prague
_JOINT = re.compile(r"(?<=[^\W\d_])[#_=~]+(?=[^\W\d_])")
_HANGUL = re.compile("[가-힣]")
_ENDING = re.compile("(?i)[je]|vcp|xsn$")  # Korean particles, endings, the copula and the plural


def plain_lemmas(lexicon: pa.Table) -> pa.Array:
    """The form, where there is no lemma."""
    lemmas = lexicon["lemma"].combine_chunks()
    if pc.all(pc.equal(pc.binary_length(lemmas), 0)).as_py():
        return lexicon["form"].combine_chunks()
    marked = pc.match_substring_regex(lemmas, _ANY_MARK)
    columns = (lexicon[name].filter(marked).to_pylist() for name in ("lemma", "form", "tag"))
    return pc.replace_with_mask(lemmas, marked, pa.array(map(plain_lemma, *columns), pa.string()))


def plain_lemma(lemma: str, form: str, tag: str = "") -> str:
    """A mark that the form has too is part of the word."""
    if lemma == form or _PLACEHOLDER.fullmatch(lemma):
        return form
    if "|" in lemma and "|" not in form:  # alternatives, of which the first is taken
        return plain_lemma(lemma.strip("|").partition("|")[0], form, tag)
    if (sense := _SENSE.search(lemma)) and sense[0] not in form:
        lemma = lemma[: sense.start()]
    if "+" in lemma and "+" not in form:
        lemma = _of_morphemes(lemma.split("+"), form, tag.split("+"))
    return (
        _JOINT.sub(lambda mark: mark[0] if mark[0] in form else " " * (" " in form), lemma) or form
    )


def _of_morphemes(parts: list[str], form: str, tags: list[str]) -> str:
    if not _HANGUL.search(form):
        return "".join(parts) if form.lower().startswith(parts[0].lower()) else form
    if len(tags) != len(parts):
        return parts[0]
    stop = next((at for at, tag in enumerate(tags) if at and _ENDING.match(tag)), len(parts))
    return "".join(parts[:stop])
