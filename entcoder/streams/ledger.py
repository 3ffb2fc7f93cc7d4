"""Adds up the blocks' accounts into a report."""

from collections import Counter

from entcoder.measures.counts import total_information
from entcoder.methods.base import Account, Coded, Settings
from entcoder.results import Report


def full_account(block: memoryview, coded: Coded, settings: Settings) -> Account:
    """The block's account, with its symbols counted if its coding had no need to."""
    account = coded.account()
    if account.tally is None:
        return account._replace(tally=settings.kind.count(block))
    return account


class Ledger:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tally = settings.kind.count(memoryview(b""))
        self._blocks: Counter[str] = Counter()
        self._input_bytes = 0
        self._payload_bits = 0.0
        self._bound_bits: float | None = 0.0

    def add(self, coding: str, size: int, account: Account) -> None:
        self._blocks[coding] += 1
        self._input_bytes += size
        self._payload_bits += account.payload_bits
        if self._bound_bits is None or account.bound_bits is None:
            self._bound_bits = None
        else:
            self._bound_bits += account.bound_bits
        if account.tally is not None:
            self._tally.add(account.tally)

    def report(self, output_bytes: int) -> Report:
        counts = self._tally.counts()
        symbols = int(counts.sum())

        def rate(bits: float | None) -> float | None:
            return bits / symbols if symbols and bits is not None else None

        information = total_information(counts)
        modelled = self._settings.model is not None
        return Report(
            method=self._settings.method,
            symbol_kind=self._settings.kind.name,
            input_bytes=self._input_bytes,
            output_bytes=output_bytes,
            symbols=symbols,
            entropy=rate(information),
            bound=rate(self._bound_bits),
            bits_per_symbol=rate(8 * output_bytes),
            payload_bits_per_symbol=rate(self._payload_bits),
            overhead_bits_per_symbol=rate(8 * output_bytes - self._payload_bits),
            blocks=dict(self._blocks),
            cross_entropy=rate(self._payload_bits) if modelled else None,
            kl_divergence=rate(max(self._payload_bits - information, 0)) if modelled else None,
        )
