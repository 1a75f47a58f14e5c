"""Whether a candidate is one of the context's entities, or is titled like them."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel
from recolink.linking.context import SLOTS, Context
from recolink.linking.inner_loops import trailing_zeros
from recolink.linking.names import Names
from recolink.linking.vocabulary import word_weight
from recolink.release.knowledge_base import Lists

_ONE = np.uint64(1)


class Column(IntEnum):
    chosen_by_other_name = 0
    chosen_by_same_name = 1
    other_sense_by_same_name = 2
    title_words_agree = 3
    title_words_agree_near = 4
    least_agreeing_word = 5
    same_title_form = 6
    context_size = 7


_COLUMNS = len(Column)


@kernel
def agreement_features(
    context: Context,
    word: Array,
    rarity: Array,
    mentions: Names,
    offsets: Array,
    rows: Array,
    title_words: Lists,
    title_form: Array,
    marks: Array,
) -> Array:
    """Munich Airport is likelier beside Hamburg Airport. `marks` is 65,536 words of zeros, and is left so."""
    bounds, values, _ = title_words
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    slot_form = np.zeros(SLOTS, np.int32)
    for block in range(len(context.slot_row)):
        slot_row = context.slot_row[block]
        for slot in range(SLOTS):
            if slot_row[slot] >= 0:
                slot_form[slot] = title_form[slot_row[slot]]
                for entry in range(bounds[slot_row[slot]], bounds[slot_row[slot] + 1]):
                    marks[values[entry] & 0xFFFF] |= _ONE << np.uint64(slot)
        for mention in context.members[context.block_start[block] : context.block_start[block + 1]]:
            confidence, nearness = context.confidence[mention], context.nearness[mention]
            for at in range(offsets[mention], offsets[mention + 1]):
                row, form = rows[at], title_form[rows[at]]
                size, other_sense, same_form, near_weight = 0.0, 0.0, 0.0, 1e-3
                for slot in range(SLOTS):
                    if slot_row[slot] < 0:
                        break
                    size += confidence[slot]
                    if slot_row[slot] == row:
                        out[at, Column.chosen_by_other_name] = confidence[slot]
                        out[at, Column.chosen_by_same_name] = context.same_name[mention, slot]
                    else:
                        near = confidence[slot] * nearness[slot] ** 2
                        near_weight += near
                        other_sense += context.same_name[mention, slot]
                        same_form += near * (slot_form[slot] == form)
                out[at, Column.context_size], out[at, Column.other_sense_by_same_name] = size, other_sense
                out[at, Column.same_title_form] = same_form / near_weight
                extra, least = 0.0, 100.0
                for entry in range(bounds[row], bounds[row + 1]):
                    in_mention = False
                    for token in range(mentions.first_token[mention], mentions.end_token[mention]):
                        in_mention |= word[token] == values[entry]
                    said = word_weight(rarity[values[entry]])
                    if in_mention or said == 0:
                        continue
                    bits, support, near_support = marks[values[entry] & 0xFFFF], 0.0, 0.0
                    while bits:
                        slot = int64(trailing_zeros(bits))
                        bits &= bits - _ONE
                        support += confidence[slot]
                        near_support += confidence[slot] * nearness[slot] ** 2
                    extra, least = extra + said, min(least, support)
                    out[at, Column.title_words_agree] += said * np.log1p(support)
                    out[at, Column.title_words_agree_near] += said * near_support
                out[at, Column.title_words_agree] = out[at, Column.title_words_agree] / extra if extra else -1
                out[at, Column.title_words_agree_near] = out[at, Column.title_words_agree_near] / extra if extra else -1
                out[at, Column.least_agreeing_word] = least if extra else -1
        for row in slot_row:
            if row >= 0:
                for entry in range(bounds[row], bounds[row + 1]):
                    marks[values[entry] & 0xFFFF] = 0
    return out
