"""Characters, words or array elements, with their alphabet, by way of the byte coders."""

from typing import Any

from entcoder import native
from entcoder.aliases import Array, Integers, Octets
from entcoder.codes.bundles import MOST_BUNDLES, bundle_widths, classify
from entcoder.codings import Account, Coded, Coding, Encode, huffman, inner, require
from entcoder.codings.inner import Fields, label, triples
from entcoder.deferred import np
from entcoder.symbols import Kind
from entcoder.symbols.elements import Elements
from entcoder.symbols.entropy import total_information
from entcoder.symbols.lexicon import Ids, Lexicon
from entcoder.symbols.spelled import Spelled, SpelledTally
from entcoder.symbols.text import CHARACTERS

_LONGEST = 255  # a spelling's size is stored in a byte
_PART_CODINGS = Coding.STORED, Coding.REPEAT, Coding.HUFFMAN, Coding.ANS


def encode(block: memoryview, kind: Kind, coder: Encode) -> Coded:
    """The block as symbols, unless it is smaller as bytes, which need no alphabet."""
    as_bytes = inner.encode(block, coder)
    tally, all_ascii = None, kind is CHARACTERS and np.frombuffer(block, np.uint8).max() < 128
    if isinstance(kind, Spelled) and kind.longest <= _LONGEST and not all_ascii:
        ids, tally = kind.read(block)
        reverse = isinstance(kind, Elements) and not kind.big_endian
        as_symbols = _encode_symbols(ids, tally, reverse, coder)
        if len(as_symbols.payload) <= len(as_bytes.payload):
            return as_symbols
    return as_bytes._replace(account=lambda: as_bytes.account()._replace(tally=tally))


def _encode_symbols(ids: Ids, tally: SpelledTally, reverse: bool, coder: Encode) -> Coded:
    order, alphabet = _front_code(tally.lexicon, reverse)
    counts = tally.counts()
    classes = classify(counts[order], whole_bits=coder is huffman.encode)
    widths, ranked = bundle_widths(classes), order[np.argsort(classes, kind="stable")]
    firsts, bundle = _starts(1 << widths)[:-1], np.repeat(np.arange(len(widths)), 1 << widths)
    places = np.empty(len(counts), np.int64)
    places[ranked] = (
        ((np.arange(len(counts)) - firsts[bundle]) << 16) | (widths[bundle] << 8) | bundle
    )
    bundles = np.empty(len(ids), np.uint8)
    plain = np.empty(3 * len(ids) + 8 if widths.any() else 0, np.uint8)
    plain_bits = native.alphabet.split_symbols(ids, places, bundles, plain)

    parts = [inner.encode(part.data, coder) for part in (*alphabet, classes, bundles)]
    pieces: list[Any] = [bytes([reverse]), triples([len(counts), len(ids)])]
    for part in parts:
        pieces += label(part), part.payload
    pieces.append(plain[: (plain_bits + 7) >> 3])

    def account() -> Account:
        # The bound is that of the bundle numbers, plus the entropy of the symbols within bundles.
        of_bundles = parts[-1].account()
        between = total_information(np.add.reduceat(counts[ranked], firsts))
        bound = (of_bundles.bound_bits or 0) + max(total_information(counts) - between, 0)
        return Account(of_bundles.payload_bits + plain_bits, bound, tally)

    return Coded(Coding.ALPHABET, memoryview(b"".join(pieces)), account)


def _front_code(lexicon: Lexicon, reverse: bool) -> tuple[Integers, list[Octets]]:
    """The symbols' order in the stored alphabet, and its four parts."""
    text, starts, sizes = np.array(lexicon.text), lexicon.starts, lexicon.sizes.astype(np.uint8)
    if reverse:
        native.alphabet.reverse_each(text, sizes)
    heads, tails = np.empty((2, len(lexicon)), np.uint64)
    native.alphabet.sort_keys(text, starts, 0, heads.view(np.int64))
    order = np.argsort(heads)
    if not np.diff(heads[order]).all():  # `argsort` is quick, but orders ties differently by CPU
        native.alphabet.sort_keys(text, starts, 8, tails.view(np.int64))
        order = np.lexsort((tails, heads))
    shared, steps = np.empty((2, len(order)), np.uint8)
    rests = np.empty_like(text)
    rests = rests[: native.alphabet.front_code(text, starts, order, shared, steps, rests)]
    return order, [sizes[order], shared, steps, rests]


def decode(payload: memoryview, out: memoryview) -> None:
    source = Fields(payload, "alphabet")
    reverse, distinct, tokens = source.number(1), source.number(3), source.number(3)
    require(reverse <= 1 and 1 <= distinct <= tokens <= len(out), "alphabet")
    require(_fewest_plain_bits(distinct) <= 8 * len(payload), "alphabet")
    text, spellings, widths = _read_alphabet(source, distinct, reverse, len(out))
    table = (_starts(1 << widths)[:-1] << 8) | widths
    bundles = _part(source, tokens)
    bits = native.alphabet.join_symbols(bundles, source.rest, table, spellings, text, out)
    require(bits >= 0 and ((bits + 7) >> 3) == len(source.rest), "alphabet")


def _fewest_plain_bits(distinct: int) -> int:
    """Every symbol occurs, and their indices are shortest if they fill all bundles equally.

    So a large alphabet, which is slow to rebuild, cannot come from a small payload.
    """
    return distinct * ((distinct // MOST_BUNDLES).bit_length() - 1)


def _read_alphabet(
    source: Fields, distinct: int, reverse: int, block_size: int
) -> tuple[Octets, Array, Integers]:
    """The joined spellings, where each lies in them (in bundle order), and the bundles' widths."""
    sizes, shared, steps = (_part(source, distinct) for _ in range(3))
    text_size = int(sizes.sum())
    require(text_size <= block_size and (shared < sizes).all(), "alphabet")
    require(shared[0] == 0 and (shared[1:] <= sizes[:-1]).all(), "alphabet")
    text = np.empty(text_size + 16, np.uint8)  # with room for the last symbols' wide loads
    rests = _part(source, text_size - int(shared.sum()) - distinct)
    native.alphabet.undo_front_code(sizes, shared, steps, rests, text)
    if reverse:
        native.alphabet.reverse_each(text, sizes)
    classes = _part(source, distinct)
    widths = bundle_widths(classes)
    require(len(widths) <= MOST_BUNDLES, "alphabet")
    spellings = np.empty(distinct, np.uint32)
    native.alphabet.sort_by_class(sizes, classes, spellings)
    return text, spellings, widths


def _part(source: Fields, size: int) -> Octets:
    content = np.empty(size, np.uint8)
    source.decode(*source.label(_PART_CODINGS), content.data)
    return content


def _starts(sizes: Array) -> Integers:
    """Where things of these sizes start when laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
