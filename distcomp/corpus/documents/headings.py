"""Read the comments and the tags that say where a document begins, and what it is.

A *heading* is one such tag, or one block of comments. A corpus may have millions, so all the lines
of a shard are read at once.
"""

import html
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.store.documents import FILE, FOLDER, ID, TITLE

COMMENTS = "#"  # stands for the element of a block of comments that names a document
DESCRIPTION = "#about"  # and of one that gives only a title or fields
LONGEST_VALUE = 1_000  # characters

_META = r"^#\s*meta::(?P<key>[^=]*?)\s*=\s*(?P<value>.*)$"
_COMMENT = r"^#\s*(?P<key>[^=:]*?)\s*(?:[=:]\s*(?P<value>.*))?$"
_NEWDOC = r"^newdoc([ _]id)?$"
_DOCUMENT_ID = r"^doc(ument)?[ _]?id$"
_OF_DOCUMENT = r"^(newdoc[ _]|doc[ _]title$|title$)"
_PREFIX = r"^(newdoc|doc)[ _]"
# Comments that may stand at a `# newdoc`, but are about its first sentence, or about the file.
_NOT_OF_DOCUMENT = r"^(newpar|global\.|udpipe|(parser|generator|translit|orig\w*|s_type|https?)$)"

_ELEMENT = r"^<(?P<name>doc|document|text|article|speech)[\s>]"
_ATTRIBUTE = r"""[^=]*?([^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))"""
_ID_ATTRIBUTES = (ID, "xml:id", "_id", "url", "filename", FILE)  # the best first


class Headings(NamedTuple):
    """The headings of some text, in its order."""

    # A row for each: its first token's `position`, its `element`, and whether it `is_start` of a
    # document. One that is not, such as `# doc_id`, may name a document that has begun already.
    table: pa.Table
    # A row for each field of each: `heading`, `key`, `value`, and whether it `is_declared` to be
    # the document's. A comment that merely stands at a `# newdoc` is not.
    fields: pa.Table
    sentence_keys: set[str]  # of the comments that stand at other sentences too


def read_headings(lines: pa.Table) -> Headings:
    """Read the `line` and the `position` of each comment and tag that the scanner kept."""
    texts = pc.utf8_trim_whitespace(lines["line"].combine_chunks())
    positions = lines["position"].to_numpy()
    elements = pc.struct_field(pc.extract_regex(texts, _ELEMENT), "name")
    is_tag = _flags(pc.is_valid(elements))
    comments = _read_comments(texts)
    headings = _number_headings(positions, is_tag, comments.is_newdoc)

    def any_line(flags: Array) -> Array:
        return np.asarray(np.bincount(headings, flags) > 0)

    has_newdoc, has_id = any_line(comments.is_newdoc), any_line(comments.is_id)
    is_heading = any_line(is_tag | comments.is_declared)
    firsts = np.flatnonzero(np.diff(headings, prepend=-1))
    of_comments = pc.if_else(pa.array(has_id), COMMENTS, DESCRIPTION)
    table = pa.table(
        {
            "position": positions[firsts],
            "element": pc.coalesce(elements.take(firsts), of_comments),
            "is_start": has_newdoc | is_tag[firsts],
        }
    )

    is_other = comments.has_value & ~comments.is_declared
    is_field = comments.is_declared | (is_other & has_newdoc[headings])
    numbers = np.cumsum(is_heading) - 1
    comment_fields = _fields(
        numbers[headings], comments.keys, comments.values, comments.is_declared
    ).filter(is_field & comments.has_value)
    attributes = _read_attributes(texts.filter(is_tag), numbers[headings[is_tag]])
    sentence_keys = comments.keys.filter(is_other & ~has_newdoc[headings]).unique().to_pylist()
    fields = pa.concat_tables([comment_fields, attributes])
    return Headings(table.filter(is_heading), fields, set(sentence_keys))


class _Comments(NamedTuple):
    """What each line says as a comment. A tag says nothing."""

    keys: pa.Array
    values: pa.Array
    has_value: Array
    is_newdoc: Array
    is_id: Array
    is_declared: Array


def _read_comments(texts: pa.Array) -> _Comments:
    meta = pc.extract_regex(texts, _META)
    is_meta = _flags(pc.is_valid(meta))
    parts = pc.if_else(is_meta, meta, pc.extract_regex(texts, _COMMENT))
    keys, values = (pc.struct_field(parts, name).fill_null("") for name in ("key", "value"))
    coded = keys.dictionary_encode()

    def key_matches(expression: str) -> Array:
        matches = _flags(pc.match_substring_regex(coded.dictionary, expression))
        return np.asarray(matches[coded.indices.to_numpy()] & ~is_meta)

    is_newdoc = key_matches(_NEWDOC)
    is_id = is_newdoc | key_matches(_DOCUMENT_ID)
    has_prefix = key_matches(_OF_DOCUMENT)
    keys = pc.if_else(has_prefix, pc.replace_substring_regex(keys, _PREFIX, ""), keys)
    keys = pc.if_else(pc.equal(keys, ID), f"{ID}_1", keys)
    has_value = _flags(pc.not_equal(values, "")) & _flags(pc.not_equal(keys, ""))
    return _Comments(
        pc.if_else(is_id, ID, keys),
        values,
        has_value & ~key_matches(_NOT_OF_DOCUMENT),
        is_newdoc,
        is_id,
        is_meta | is_id | has_prefix,
    )


def _number_headings(positions: Array, is_tag: Array, is_newdoc: Array) -> Array:
    """Give each line the number of its tag or block of comments."""
    opens = is_tag | np.append(True, is_tag[:-1]) | (np.diff(positions, prepend=-1) != 0)
    # An empty document leaves a second `# newdoc` before the same token.
    newdocs = np.flatnonzero(is_newdoc)
    blocks = np.cumsum(opens)[newdocs]
    opens[newdocs[1:][blocks[1:] == blocks[:-1]]] = True
    return np.asarray(np.cumsum(opens) - 1)


def _read_attributes(tags: pa.Array, headings: Array) -> pa.Table:
    marked = pc.replace_substring_regex(tags, _ATTRIBUTE, "\\1\x1f\\2\\3\\4\x1e")
    pieces = pc.split_pattern(marked, "\x1e")
    parts = pc.extract_regex(pieces.flatten(), "^(?P<key>[^\x1f]+)\x1f\\s*(?P<value>.+)$")
    owners = headings[pc.list_parent_indices(pieces).to_numpy()][_flags(pc.is_valid(parts))]
    keys, values = parts.drop_null().flatten()

    is_escaped = pc.match_substring(values, "&")
    plain = [html.unescape(value) for value in values.filter(is_escaped).to_pylist()]
    values = pc.replace_with_mask(values, is_escaped, pa.array(plain, pa.string()))

    ranks = pc.index_in(keys, pa.array(_ID_ATTRIBUTES)).fill_null(-1).to_numpy()
    candidates = np.flatnonzero(ranks >= 0)
    candidates = candidates[np.lexsort((ranks[candidates], owners[candidates]))]
    is_id = np.zeros(len(keys), bool)
    is_id[candidates[np.diff(owners[candidates], prepend=-1) != 0]] = True
    is_taken = pc.is_in(keys, pa.array([FILE, FOLDER]))  # these two say where the source is
    keys = pc.if_else(is_taken, pc.binary_join_element_wise(keys, "1", "_"), keys)
    keys = pc.if_else(pc.equal(pc.utf8_lower(keys), TITLE), TITLE, keys)
    return _fields(owners, pc.if_else(is_id, ID, keys), values, np.ones(len(keys), bool))


def _fields(headings: Array, keys: pa.Array, values: pa.Array, is_declared: Array) -> pa.Table:
    values = pc.utf8_slice_codeunits(values, 0, LONGEST_VALUE)
    return pa.table({"heading": headings, "key": keys, "value": values, "is_declared": is_declared})


def _flags(booleans: pa.Array) -> Array:
    return np.asarray(booleans.to_numpy(zero_copy_only=False))
