"""Tag and parse in one pass, by a beam search that a perceptron scores (Bohnet and Nivre 2012).

A token is tagged, and then waits while the two items on top of the stack are joined or not. A
function word never reaches the stack: it describes the item after it, and rests for a step, so
that every analysis of n tokens has 2n + 1 steps.

A short query runs `parse` as plain Python, so it must mean the same with and without numba.

Stored weights depend on this file and on profiles.py. A change to either needs a new version.
"""

import numpy as np

from distcomp.core.arrays import Array
from distcomp.grammar.token_classes import FUNCTION, OTHER, POSTPOSITION, TOKEN_CLASSES
from distcomp.native.compiled import as_int, inlined, kernel
from distcomp.text.learnt.features import (
    HEAD_BITS,
    ITEM_FACTS,
    ITEMS,
    OTHER_FACTS,
    WORD_FACTS,
    WORDS,
)

# fmt: off
(_FORM, _SHAPE, _SUFFIX, _ENDING, _TOP, _MIX, _LEMMA_MIX, _ROLES, _SHARES) = range(9)
_INFLECTED, _ALLOWED, _ROWS = range(len(WORD_FACTS), len(WORD_FACTS) + 3)
# A state. From _TOKEN on, it describes the item on top of its stack.
(_SCORE, _BACK, _ACTION, _NEXT, _WAITING, _CLASS_1, _CLASS_2, _GAP_FIRST, _GAP_LAST, _GAP_MARKER,
 _GAP_KINDS, _TOKEN, _CLASS, _LINKS, _LEFT_LINK, _RIGHT_LINK, _FIRST, _LAST, _MARKER, _KINDS, _OWN,
 _OWN_KINDS, _BELOW, _STATE) = range(24)
# fmt: on
_ROOT, _REST, _STOP, _JOIN = range(TOKEN_CLASSES, TOKEN_CLASSES + 4)
_END = TOKEN_CLASSES  # the class of what waits after the last token
_WORD, _ITEM = len(WORD_FACTS), len(ITEM_FACTS)
_FIRST_ITEM = len(WORDS) * _WORD
_FIRST_OTHER = _FIRST_ITEM + len(ITEMS) * _ITEM
_FACTS = _FIRST_OTHER + len(OTHER_FACTS)
_ILLEGAL = -(1 << 40)
SPARE = 256  # weights past the table's end, since a feature has one for each action


@inlined
def _evidence(pairs: Array, left: int, right: int) -> int:
    """What the corpus has of two words as a phrase, either way round."""
    found = 0
    for wanted in (left << 28 | right, right << 28 | left):
        low, size = 0, len(pairs) * (min(left, right) >= 0)
        while size > 1:
            low += size // 2 * (pairs[low + size // 2] >> 7 <= wanted)
            size -= size // 2
        found = found << 7 | (pairs[low] & 127 if size and pairs[low] >> 7 == wanted else 0)
    return found


@inlined
def _features(
    words: Array, pairs: Array, templates: Array, mask: int, states: Array, at: int, out: Array
) -> None:
    """Where each template's weights begin. The facts themselves go after them in `out`."""
    facts, state = out[len(templates) :], states[at]
    for fact in range(_FACTS):
        facts[fact] = 0
    for slot in range(len(WORDS)):
        token = state[_NEXT] + slot - 2
        for fact in range(_WORD if 0 <= token < len(words) else 0):
            facts[slot * _WORD + fact] = words[token, fact]
    item, other = at, _FIRST_OTHER
    for slot in range(len(ITEMS)):
        first, token, kind = _FIRST_ITEM + slot * _ITEM, state[_NEXT] - 1, state[_WAITING]
        if slot:
            token, kind = states[item, _TOKEN], states[item, _CLASS]
            for fact in range(_BELOW - _LINKS):
                facts[first + 8 + fact] = states[item, _LINKS + fact]
            item = states[item, _BELOW]
        else:
            facts[first + 11], facts[first + 12] = state[_GAP_FIRST], state[_GAP_LAST]
            facts[first + 13], facts[first + 14] = state[_GAP_MARKER], state[_GAP_KINDS]
        facts[first], facts[first + 1] = kind, -1
        if 0 <= kind <= OTHER:
            word = words[token]
            facts[first + 1], facts[first + 2] = word[_ROWS + kind], word[_FORM]
            facts[first + 3] = word[_ENDING] * (word[_INFLECTED] >> kind & 1)
            facts[first + 4], facts[first + 5] = word[_SHARES + kind], word[_SHAPE]
            facts[first + 6], facts[first + 7] = word[_ROLES], word[_LEMMA_MIX]
    waiting, top = facts[_FIRST_ITEM + 1], facts[_FIRST_ITEM + _ITEM + 1]
    if state[_WAITING] >= 0:
        second = facts[_FIRST_ITEM + 2 * _ITEM + 1]
        facts[other + 1] = _evidence(pairs, second, top)
        facts[other + 2] = _evidence(pairs, top, waiting)
        facts[other + 3] = _evidence(pairs, second, waiting)
        facts[other + 4] = min(state[_TOKEN] - states[state[_BELOW], _TOKEN], 6)
    facts[other + 5], facts[other + 6] = state[_CLASS_1], state[_CLASS_2]
    facts[other + 7], facts[other + 8] = state[_GAP_FIRST], state[_GAP_MARKER]
    for number in range(len(templates)):
        mixed = np.uint64(number + 1)
        for place in range(4):
            mixed = mixed * np.uint64(0x9E3779B97F4A7C15)
            mixed += np.uint64(facts[np.uint64(templates[number, place])])
        out[number] = as_int(mixed * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(36)) & mask


@inlined
def _advance(words: Array, states: Array, at: int, action: int, into: int) -> None:
    old, new = states[at], states[into]
    for field in range(_STATE):
        new[field] = old[field]
    new[_BACK], new[_ACTION], token = at, action, old[_NEXT]
    if action < TOKEN_CLASSES:
        if old[_WAITING] >= 0:
            new[_TOKEN], new[_CLASS], new[_BELOW] = token - 1, old[_WAITING], at
            new[_LINKS] = new[_LEFT_LINK] = new[_RIGHT_LINK] = 0
            new[_FIRST], new[_MARKER] = old[_GAP_FIRST], old[_GAP_MARKER]
            new[_LAST] = new[_OWN] = old[_GAP_LAST]
            new[_KINDS] = new[_OWN_KINDS] = old[_GAP_KINDS]
            new[_GAP_FIRST] = new[_GAP_LAST] = new[_GAP_MARKER] = new[_GAP_KINDS] = 0
        new[_NEXT], new[_CLASS_1], new[_CLASS_2] = token + 1, action, old[_CLASS_1]
        new[_WAITING] = _END if token == len(words) else action if action <= OTHER else -1
        if new[_WAITING] < 0:
            new[_GAP_LAST] = words[token, _FORM]
            new[_GAP_FIRST] = new[_GAP_FIRST] or new[_GAP_LAST]
            new[_GAP_MARKER] = new[_GAP_LAST] if action <= POSTPOSITION else new[_GAP_MARKER]
            new[_GAP_KINDS] |= 1 << action
    elif action >= _JOIN:
        second, link = states[old[_BELOW]], (action - _JOIN) // 2
        if (action - _JOIN) % 2:  # the head is on the left
            for field in range(_TOKEN, _STATE):
                new[field] = second[field]
            new[_RIGHT_LINK] = link + 1
        else:
            for field in (_FIRST, _LAST, _MARKER, _KINDS, _BELOW):
                new[field] = second[field]
            new[_LEFT_LINK] = link + 1
        new[_LINKS] |= 1 << link


@inlined
def _add_weights(weights: Array, places: Array, first: int, stop: int, sums: Array) -> None:
    """Add the features' weights for some actions, four at a time to overlap the waits for them."""
    whole = len(places) // 4 * 4
    for number in range(0, whole, 4):
        one, two = np.uint64(places[number]), np.uint64(places[number + 1])
        three, four = np.uint64(places[number + 2]), np.uint64(places[number + 3])
        for action in range(np.uint64(first), np.uint64(stop)):
            half = np.int32(weights[one + action]) + weights[two + action]
            sums[action] += np.int32(half + weights[three + action] + weights[four + action])
    for number in range(whole, len(places)):
        for action in range(np.uint64(first), np.uint64(stop)):
            sums[action] += weights[np.uint64(places[number]) + action]


@inlined
def _score(
    words: Array, weights: Array, places: Array, tagging: int, states: Array, at: int, sums: Array,
    scores: Array,
) -> None:  # fmt: skip
    """The first `tagging` features score the classes, and the others what may come before them."""
    state, token = states[at], states[at, _NEXT]
    for action in range(len(sums)):
        sums[action] = 0
    for action in range(len(scores)):
        scores[action] = _ILLEGAL
    can_join = state[_WAITING] >= 0 and states[state[_BELOW], _CLASS] >= 0
    _add_weights(weights, places[:tagging], 0, TOKEN_CLASSES, sums)
    if state[_WAITING] >= 0:
        width = len(sums) if can_join else _JOIN
        _add_weights(weights, places[tagging:], TOKEN_CLASSES, width, sums)
    allowed = words[token, _ALLOWED] if token < len(words) else (token == len(words)) << FUNCTION
    for action in range(TOKEN_CLASSES):
        if allowed >> action & 1:
            scores[action] = sums[action] + sums[_STOP]
    for action in range(_JOIN, len(scores) * can_join):
        scores[action] = sums[action]
    if token > len(words) and not can_join:
        scores[_ROOT] = sums[_ROOT]


@kernel
def _search(  # noqa: C901
    words: Array, model: tuple[Array, Array, Array, Array], right: Array
) -> tuple[Array, int, int]:
    """The states, and the best at the end; or, given the `right` actions, a wrong and a right one.

    Those two are of the step at which the right analysis was furthest behind (Huang et al. 2012).
    """
    weights, pairs, templates, sizes = model
    (tagging, width), fitting = sizes[:2], sizes[2:]  # for each link, the classes that fit it
    links = len(fitting)
    steps, mask = 2 * len(words) + 1, len(weights) - SPARE - 1
    states = np.empty((2 + steps * (width + 1), _STATE), np.int64)
    states[:2] = 0
    states[:2, _WAITING] = states[:2, _CLASS] = states[:2, _CLASS_1] = states[:2, _CLASS_2] = -1
    out, actions = np.empty(len(templates) + _FACTS, np.int64), _JOIN + 2 * links
    sums, scores = np.empty(actions + -actions % 16 + 8, np.int32), np.empty(actions, np.int64)
    best = np.empty((width + 2, 3), np.int64)
    start, stop, gold, worst = 1, 2, 1, (-1, 0, 0)
    for step in range(steps):
        found, gold_score = 0, 0
        for at in range(start, stop + (len(right) > 0 and gold == stop)):
            if states[at, _WAITING] < 0 and OTHER < states[at, _ACTION] < TOKEN_CLASSES:
                scores[:], scores[_REST] = _ILLEGAL, 0
            else:
                used = templates[: len(templates) if states[at, _WAITING] >= 0 else tagging]
                _features(words, pairs, used, mask, states, at, out)
                _score(words, weights, out[: len(used)], tagging, states, at, sums, scores)
            if len(right) and at == gold:
                gold_score = states[at, _SCORE] + scores[right[step]]
            for action in range(actions * (at < stop)):
                score, place = states[at, _SCORE] + scores[action], found
                if scores[action] == _ILLEGAL or (found == width and score <= best[found - 1, 0]):
                    continue
                if action >= _JOIN:
                    dependent, head = at, states[at, _BELOW]
                    if not (action - _JOIN) % 2:
                        dependent, head = head, dependent
                    fits = fitting[(action - _JOIN) // 2]
                    dependent_fits = fits >> states[dependent, _CLASS] & 1
                    if not (dependent_fits and fits >> HEAD_BITS + states[head, _CLASS] & 1):
                        continue
                while place and best[place - 1, 0] < score:
                    for field in range(3):
                        best[place, field] = best[place - 1, field]
                    place -= 1
                best[place, 0], best[place, 1], best[place, 2] = score, at, action
                found = min(found + 1, width)
        start, kept = 2 + step * (width + 1), found
        if len(right):
            best[found, 0], best[found, 1], best[found, 2] = gold_score, gold, right[step]
            place = 0
            while best[place, 1] != gold or best[place, 2] != right[step]:
                place += 1
            gold, kept = start + place, max(found, place + 1)
            if place and best[0, 0] - gold_score >= worst[0]:
                worst = best[0, 0] - gold_score, start, gold
        for place in range(kept):
            _advance(words, states, best[place, 1], best[place, 2], start + place)
            states[start + place, _SCORE] = best[place, 0]
        stop = start + found
    return (states, worst[1], worst[2]) if len(right) and gold != start else (states, start, start)


@kernel
def parse(words: Array, starts: Array, model: tuple[Array, Array, Array, Array]) -> Array:
    """Rows of each token's class, the place of its parent in its sentence or -1, and its link."""
    table = np.full((3, len(words)), -1, np.int64)
    for sentence in range(len(starts) - 1):
        start, stop = starts[sentence], starts[sentence + 1]
        states, at, _ = _search(words[start:stop], model, np.empty(0, np.int64))
        while at > 1:
            action, at = states[at, _ACTION], states[at, _BACK]
            if action < TOKEN_CLASSES and start + states[at, _NEXT] < stop:
                table[0, start + states[at, _NEXT]] = action
            elif action >= _JOIN:
                left, right = states[states[at, _BELOW], _TOKEN], states[at, _TOKEN]
                head, dependent = (left, right) if (action - _JOIN) % 2 else (right, left)
                table[1, start + dependent] = head
                table[2, start + dependent] = (action - _JOIN) // 2
    return table


@kernel
def _actions(classes: Array, parents: Array, links: Array) -> Array:
    """Those that build a tree; none if its arcs cross."""
    length, step, depth = len(classes), 0, 0
    actions, stack = np.empty(2 * length + 1, np.int64), np.empty(length, np.int64)
    lacking = np.zeros(length + 1, np.int64)
    for token in range(length):
        lacking[parents[token]] += classes[token] <= OTHER
    for token in range(length + 1):
        if token and classes[token - 1] <= OTHER:
            stack[depth], depth = token - 1, depth + 1
        actions[step], step = classes[token] if token < length else FUNCTION, step + 1
        if token < length and classes[token] > OTHER:
            actions[step], step = _REST, step + 1
            continue
        while depth > 1:
            left, right = stack[depth - 2], stack[depth - 1]
            head, dependent = (left, right) if parents[right] == left else (right, left)
            if parents[dependent] != head or lacking[dependent]:
                break
            actions[step], step = _JOIN + 2 * links[dependent] + (head == left), step + 1
            stack[depth - 2], depth = head, depth - 1
            lacking[head] -= 1
    if depth == 1:
        actions[step] = _ROOT
    return actions[: len(actions) * (depth == 1)]


@kernel
def learn(
    words: Array, trees: Array, starts: Array, model: tuple[Array, Array, Array, Array],
    totals: Array, clock: int,
) -> int:  # fmt: skip
    """One pass over some texts; how many were misread. `totals` sums each change × its time."""
    weights, pairs, templates, sizes = model
    tagging = sizes[0]
    out, mask = np.empty(len(templates) + _FACTS, np.int64), len(weights) - SPARE - 1
    errors = 0
    for text in range(len(starts) - 1):
        own, tree = (
            words[starts[text] : starts[text + 1]],
            trees[:, starts[text] : starts[text + 1]],
        )
        right = _actions(tree[0], tree[1], tree[2])
        if not len(right):
            continue
        states, wrong, gold = _search(own, model, right)
        errors += wrong != gold
        while wrong != gold:
            for after, change in ((wrong, -1), (gold, 1)):
                action, at = states[after, _ACTION], states[after, _BACK]
                if action == _REST:
                    continue
                _features(own, pairs, templates, mask, states, at, out)
                first = 0 if action < TOKEN_CLASSES else tagging
                for number in range(
                    first, len(templates) if states[at, _WAITING] >= 0 else tagging
                ):
                    is_stop = number >= tagging and action < TOKEN_CLASSES
                    place = out[number] + (_STOP if is_stop else action)
                    weights[place] += change
                    totals[place] += change * (clock + text)
            wrong, gold = states[wrong, _BACK], states[gold, _BACK]
    return errors
