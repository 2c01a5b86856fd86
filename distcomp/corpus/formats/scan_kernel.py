"""The compiled scanner: lines of columns in, integer-coded tokens out.

Each distinct (form, lemma, pos, tag) and each label is kept once in `pool`, as 64-bit cells:
its kind, its code, then for each field the length and the bytes. `slots` is an open-addressed
hash table over the pool. `scan` stages entries in the same form, with the token's place for the
code, and each one's hash and size in `tags`; `intern` looks them up. The caller makes room in
every array before each call.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from distcomp.core.arrays import Array
from distcomp.native.compiled import as_int, bare_kernel, inlined
from distcomp.native.intrinsics import LANES, matches, pointer, prefetch

TAB, LF, CR, SPACE = 9, 10, 13, 32
SENTENCE_MARK = 0x1E  # before a line, says that a sentence starts there
WORD, LABEL = 0, 1
COLUMNS, INDEX, HEAD, TOO_LONG = 1, 2, 3, 4  # why a sentence is skipped
_ABSENT, _NOT_A_NUMBER, _NO_TOKEN = -1, -2, -3
_LOW, _AHEAD = 0xFFFFFFFF, 12
_MIX = np.uint64(0x9E3779B97F4A7C15)

STATE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "seeking",  # passing over the end of a sentence that the previous piece owns
            "stopped",
            "long_line",
            "lines",
            "tokens",
            "sentences",
            "skipped",
            "skipped_tokens",
            "cells",
            "staged",
            "words",
            "labels",
            "marks",
            "in_comment",  # there was a comment before the sentence, and no token since
            "length",  # this and the rest describe the open sentence
            "first_line",
            "furthest_head",
            "furthest_line",
            "fault",
            "fault_line",
            "fault_value",
        )
    ]
)


class Rules(NamedTuple):
    width: int
    wider: bool
    index_column: int
    head_column: int
    spaced: bool
    tokenised: bool
    comments: bool
    blank_breaks: bool
    transcoded: bool  # only blank lines stand for lines of the user's file
    max_line: int
    max_sentence: int


@bare_kernel
def find_separators(text: Array, size: int, spaced: bool, separators: Array) -> int:
    """LANES bytes at a time, so `text` must go on that far past `size`."""
    places, found = pointer(separators), 0
    extra = SPACE if spaced else TAB
    for start in range(0, size, LANES):
        bits = matches(text, start, TAB) | matches(text, start, LF) | matches(text, start, extra)
        if size - start < LANES:
            bits &= (np.uint64(1) << np.uint64(size - start)) - np.uint64(1)
        while bits:
            places[found] = start + as_int(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            found += 1
    return found


@inlined
def _number(text: Array, start: int, stop: int) -> int:
    if stop == start or (stop == start + 1 and text[start] in (95, 45)):  # _ or -
        return _ABSENT
    value = 0
    for at in range(start, stop):
        digit = as_int(text[at]) - 48
        if digit < 0 or digit > 9 or value > 1 << 30:
            range_or_empty_node = at > start and at + 1 < stop and digit in (-3, -2)  # 2-3, 8.1
            return _NO_TOKEN if range_or_empty_node else _NOT_A_NUMBER
        value = value * 10 + digit
    return value


@inlined
def _is_break(text: Array, start: int, stop: int, breaks: Array) -> bool:
    """Whether a line of markup opens or closes an element named in `breaks`, space-separated."""
    at = start
    while at < stop:
        if text[at] == 60:  # <
            name = at + 2 if text[at + 1] == 47 else at + 1
            matched = 0
            for letter in breaks:
                if letter == SPACE:
                    if matched > 0 and text[name + matched] in (62, SPACE, 47):
                        return True
                    matched = 0
                elif matched >= 0 and name + matched < stop and text[name + matched] == letter:
                    matched += 1
                else:
                    matched = -1
        at += 1
    return False


@inlined
def _opens_with(text: Array, start: int, stop: int, openings: Array) -> bool:
    """With one of them, space-separated. The line's own spaces do not count."""
    at, matches = start, True
    for letter in openings:
        if letter == SPACE:
            if matches:
                return True
            at, matches = start, True
        elif matches:
            while at < stop and text[at] == SPACE:
                at += 1
            matches, at = at < stop and text[at] == letter, at + 1
    return False


@inlined
def _is_first_token(text: Array, start: int, stop: int, width: int) -> bool:
    """Whether a line was meant as token 1: it has a tab after the 1, or a space for each tab."""
    if text[start] != 49:  # 1
        return False
    spaces = 0
    for at in range(start, stop):
        spaces += text[at] == SPACE
    return bool(text[start + 1] == TAB or (text[start + 1] == SPACE and spaces >= width - 1))


@bare_kernel
def scan(  # noqa: C901 - one loop, as calls with arrays cost more than the work
    text_array: Array,
    eights: Array,
    separator_array: Array,
    stop_at: int,
    rules: Rules,
    columns: Array,
    breaks: Array,
    openings: Array,
    marks: Array,
    states: Array,
    start_array: Array,
    stop_array: Array,
    staged_array: Array,
    tag_array: Array,
    heads: Array,
    lengths: Array,
    faults: Array,
) -> int:
    """Scan whole lines, up to the first sentence boundary at or past `stop_at`.

    `eights[i]` is the eight bytes from `text[i]`. `columns` gives form, lemma, pos, tag and label.
    A line that may start a document is noted in `marks`. Returns the number of bytes used.

    A comment goes on until a line that looks like a token, since parsers copy the text's line
    breaks into `# text`. A blank line may thus be part of a comment, so where there are comments
    the only boundary at which a piece starts or stops is a token numbered 1.
    """
    text, separators = pointer(text_array), pointer(separator_array)
    starts, stops = pointer(start_array), pointer(stop_array)
    staged, tags, used = pointer(staged_array), pointer(tag_array), 0
    state = states[0]
    next_line = 0
    cursor = 0
    while cursor < len(separator_array):
        line = start = next_line
        if text[start] == 0xEF and text[start + 1] == 0xBB and text[start + 2] == 0xBF:
            start += 3
        marked = text[start] == SENTENCE_MARK
        start += marked

        fields = 0
        while True:
            stop = separators[cursor]
            cursor += 1
            starts[fields], stops[fields] = start, stop
            fields += stop > start or not rules.spaced
            start = stop + 1
            if text[stop] == LF:
                break
        next_line = start
        if next_line - line > rules.max_line + 1:
            state.long_line = 1
            return line
        written = fields
        while fields:
            last = fields - 1
            while stops[last] > starts[last] and text[stops[last] - 1] in (CR, SPACE):
                stops[last] -= 1
            if stops[last] > starts[last]:
                break
            fields = last

        is_token = False
        first = stop = 0
        is_boundary = rules.tokenised or (fields == 0 and rules.blank_breaks)
        fault = 0
        index = _ABSENT
        if fields and not rules.tokenised:
            first, stop = starts[0], stops[fields - 1]
            while text[first] == SPACE:
                first += 1
            markup = text[first] == 60 and stop - first > 2
            if rules.spaced or rules.width == 1:
                markup = markup and text[stop - 1] == 62
            if markup and (fields == 1 or rules.spaced):
                is_boundary = _is_break(text, first, stop, breaks)
            elif text[first] == 35 and (rules.comments or fields == 1 < rules.width):  # #
                state.in_comment = rules.comments and not rules.spaced and state.length == 0
            elif (
                not state.in_comment
                or written >= rules.width
                or _is_first_token(text, first, stop, rules.width)
            ):
                is_token = True
                state.in_comment = 0
                if written < rules.width or (fields > rules.width and not rules.wider):
                    fault = COLUMNS
                elif rules.index_column >= 0:
                    index = _number(text, starts[rules.index_column], stops[rules.index_column])
                    is_token = index != _NO_TOKEN
                    is_boundary = index == 1

        is_boundary |= marked
        if is_boundary:
            if state.length and not state.fault and state.furthest_head > state.length:
                state.fault, state.fault_line = HEAD, state.furthest_line
                state.fault_value = state.furthest_head
            if state.fault:
                if state.skipped < len(faults):
                    faults[state.skipped, 0] = state.fault_line
                    faults[state.skipped, 1] = state.fault
                    faults[state.skipped, 2] = state.fault_value
                state.skipped += 1
                state.skipped_tokens += state.length
            elif state.length:
                lengths[state.sentences] = state.length
                state.sentences += 1
                state.tokens += state.length
            state.length = state.fault = state.furthest_head = 0
        may_cut = index == 1 if rules.comments else is_boundary
        if may_cut:
            state.seeking = 0
        if line >= stop_at and (may_cut or state.seeking):
            state.stopped = 1
            return line
        if state.seeking:
            continue
        state.lines += fields == 0 or not rules.transcoded
        line_number = state.lines + rules.transcoded
        if stop and not is_token and _opens_with(text, first, stop, openings):
            marks[3 * state.marks] = state.sentences + (state.length > 0 and not state.fault)
            marks[3 * state.marks + 1], marks[3 * state.marks + 2] = first, stop
            state.marks += 1

        for token in range(fields if rules.tokenised else int(is_token)):
            state.length += 1
            if state.length == 1:
                state.first_line = line_number
            if state.fault:
                continue
            head, value = 0, fields
            if not fault and rules.index_column >= 0 and index != state.length:
                fault, value = INDEX, state.length
            if not fault and rules.head_column >= 0:
                head = _number(text, starts[rules.head_column], stops[rules.head_column])
                if head < _ABSENT:
                    fault, value = HEAD, -1
                elif head > state.furthest_head:
                    state.furthest_head, state.furthest_line = head, line_number
            if not fault and state.length > rules.max_sentence:
                fault = TOO_LONG
            if fault:
                state.fault, state.fault_value = fault, value
                state.fault_line = state.first_line if fault == TOO_LONG else line_number
                continue

            at = state.tokens + state.length - 1
            heads[at] = head if head > 0 and head != state.length else 0
            for kind in range(2):
                entry, cell = used, used + 2
                mixed = np.uint64(kind)
                for place in range(4 * kind, 4 + kind):
                    column = columns[place]
                    start, stop = 0, 0
                    if column >= 0:
                        start, stop = starts[column + token], stops[column + token]
                    staged[cell] = stop - start
                    cell += 1
                    while start < stop:
                        unwanted = np.uint64(64 - 8 * min(stop - start, 8))
                        staged[cell] = eight = eights[np.uint64(start)] << unwanted >> unwanted
                        mixed = (mixed ^ eight) * _MIX
                        mixed ^= mixed >> np.uint64(32)
                        cell += 1
                        start += 8
                staged[entry], staged[entry + 1], used = kind, at, cell
                tags[state.staged] = as_int((mixed * _MIX) >> np.uint64(33)) << 32 | cell - entry
                state.staged += 1
    return next_line


@bare_kernel
def intern(
    states: Array,
    staged_array: Array,
    tag_array: Array,
    slot_array: Array,
    pool_array: Array,
    words: Array,
    labels: Array,
) -> None:
    """Give each staged entry its code. Done apart, the waits for memory can be begun early."""
    state, staged, tags = states[0], pointer(staged_array), pointer(tag_array)
    slots, pool, last_slot = pointer(slot_array), pointer(pool_array), len(slot_array) - 1
    entry, count = as_int(0), state.staged
    for number in range(count):
        prefetch(slot_array, tags[min(number + 2 * _AHEAD, count - 1)] >> 32 & last_slot)
        soon = max(0, slots[tags[min(number + _AHEAD, count - 1)] >> 32 & last_slot]) & _LOW
        prefetch(pool_array, soon)
        prefetch(pool_array, soon + 8)
        tag, size, kind = tags[number] >> 32, tags[number] & _LOW, staged[entry]
        slot = tag & last_slot
        held = slots[slot]
        while held >= 0:
            if held >> 32 == tag:
                different = pool[held & _LOW] ^ kind
                for offset in range(2, size):
                    different |= pool[(held & _LOW) + offset] ^ staged[entry + offset]
                if not different:
                    break
            slot = (slot + 1) & last_slot
            held = slots[slot]
        if held < 0:
            slots[slot] = held = tag << 32 | state.cells
            for offset in range(size):
                pool[state.cells + offset] = staged[entry + offset]
            pool[state.cells + 1] = state.words if kind == WORD else state.labels
            state.words += kind == WORD
            state.labels += kind == LABEL
            state.cells += size
        if kind == WORD:
            words[staged[entry + 1]] = pool[(held & _LOW) + 1]
        else:
            labels[staged[entry + 1]] = pool[(held & _LOW) + 1]
        entry += size
    state.staged = 0


@bare_kernel
def rehash(old: Array, new: Array) -> None:
    for held in old:
        if held >= 0:
            slot = (held >> 32) & (len(new) - 1)
            while new[slot] >= 0:
                slot = (slot + 1) & (len(new) - 1)
            new[slot] = held


@bare_kernel
def unpack_field(
    pool: Array, octets: Array, kind: int, field: int, ends: Array, out: Array
) -> None:
    """Copy one field of every entry of a kind, in the order of their codes."""
    cell = used = 0
    while cell < len(pool):
        found, code = as_int(pool[cell]), as_int(pool[cell + 1])
        cell += 2
        for place in range(4 if found == WORD else 1):
            length = as_int(pool[cell])
            cell += 1
            if found == kind and place == field:
                for at in range(length):
                    out[used + at] = octets[8 * cell + at]
                used += length
                ends[code + 1] = used
            cell += (length + 7) // 8
