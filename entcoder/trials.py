"""What each kind of model would achieve on samples that it has not seen."""

from entcoder.models import Model
from entcoder.streams.oneshot import compress

_HELD_OUT = 5  # one sample in so many
_KINDS = {
    "-m lz": ("lz", "byte", None),
    "-m huffman": ("huffman", "byte", None),
    "--symbols word": ("huffman", "word", None),
}


def try_models(
    records: list[bytes], method: str, symbols: str, dtype: str | None
) -> tuple[float, dict[str, float]] | None:
    """The compressed size of held-out records as a share of their own, or None if too few.

    It is given for the model that was asked for, and then for each other kind, by its option.
    """
    kept, held_out = _split(records)
    if not all(held_out):
        return None

    def share(method: str, symbols: str, dtype: str | None) -> float:
        model = Model.train(kept, symbols, dtype, method=method)
        packed = sum(len(compress(record, model=model)) for record in held_out)
        return packed / sum(map(len, held_out))

    asked = method, symbols, dtype
    return share(*asked), {name: share(*kind) for name, kind in _KINDS.items() if kind != asked}


def _split(records: list[bytes]) -> tuple[list[bytes], list[bytes]]:
    """The records to train on, and those to hold out. A lone one is cut in two."""
    if len(records) == 1:
        cut = len(records[0]) - len(records[0]) // _HELD_OUT
        return [records[0][:cut]], [records[0][cut:]]
    every = min(_HELD_OUT, len(records))
    kept = [record for number, record in enumerate(records, 1) if number % every]
    return kept, records[every - 1 :: every]
