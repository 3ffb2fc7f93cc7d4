"""Adds up the blocks' accounts into a report."""

from typing import Self

from entcoder.codings import Account, Coded
from entcoder.container.blocks import CODING_NAMES
from entcoder.planning.savings import context_saving, place_saving
from entcoder.planning.settings import Settings
from entcoder.results import Report
from entcoder.symbols import Tally
from entcoder.symbols.spelled import TooManySymbolsError

_WORTH_A_HINT = 2048  # bytes
_ENOUGH_FOR_A_HINT = 0.15  # with this saving from the byte before, no other context is tried


def full_account(block: memoryview, coded: Coded, settings: Settings) -> Account:
    """The block's account, with its symbols counted if its coding had no need to."""
    account = coded.account()
    if settings.hinted and len(block) >= _WORTH_A_HINT:
        saving = context_saving(block)
        if saving < _ENOUGH_FOR_A_HINT:
            saving = max(saving, place_saving(block))
        account = account._replace(context_bits=saving * account.payload_bits)
    if account.tally is None or account.tally.kind != settings.kind:
        return account._replace(tally=settings.kind.count(block))
    return account


class Ledger:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        #: None once there are too many distinct symbols to count.
        self._tally: Tally | None = settings.kind.count(memoryview(b""))
        self._blocks: dict[str, int] = {}
        self._parts: dict[str, tuple[float, float | None]] = {}  # bits, and their entropy
        self._chains: tuple[str, ...] = ()
        self._input_bytes = self._symbols = 0
        self._payload_bits = self._context_bits = self._saved_bits = 0.0
        self._bound_bits: float | None = 0.0

    def enter(self, block: memoryview, coded: Coded) -> None:
        self.add(coded.coding, len(block), full_account(block, coded, self._settings))

    def add(self, coding: int, size: int, account: Account) -> None:
        name = CODING_NAMES[coding]
        self._blocks[name] = self._blocks.get(name, 0) + 1
        self._input_bytes += size
        self._payload_bits += account.payload_bits
        self._saved_bits += account.saved_bits
        self._context_bits += account.context_bits
        self._chains = self._chains or account.chains
        for name, bits, entropy_bits in account.parts:
            bits_before, entropy_before = self._parts.get(name, (0, None))
            if entropy_bits is not None:
                entropy_bits += entropy_before or 0
            self._parts[name] = bits_before + bits, entropy_bits
        if self._bound_bits is None or account.bound_bits is None:
            self._bound_bits = None
        else:
            self._bound_bits += account.bound_bits
        self.count(account.tally)

    def count(self, tally: Tally | None) -> None:
        """Take in a block's symbols. `add` does so too, unless its account has no tally."""
        if tally is not None:
            self._add_symbols(tally.total(), tally)

    def join(self, other: Self) -> None:
        """Take over the symbols that another ledger has counted."""
        self._add_symbols(other._symbols, other._tally)

    def _add_symbols(self, symbols: int, tally: Tally | None) -> None:
        self._symbols += symbols
        if self._tally is None or tally is None:
            self._tally = None
            return
        try:
            self._tally.add(tally)
        except TooManySymbolsError:
            self._tally = None

    def report(self, output_bytes: int) -> Report:
        symbols, payload, bound = self._symbols, self._payload_bits, self._bound_bits

        def rate(bits: float | None) -> float | None:
            return bits / symbols if symbols and bits is not None else None

        information = None if self._tally is None else self._tally.information()
        modelled = self._settings.fixed_code
        # One code for the whole input cannot beat its entropy. A model and stored blocks are two
        # codes, which can, so then the divergence is measured from each block's own entropy.
        if modelled and information is not None and information <= payload:
            bound = information
        return Report(
            method=self._settings.method,
            level=self._settings.level,
            symbol_kind=self._settings.kind.name,
            input_bytes=self._input_bytes,
            output_bytes=output_bytes,
            symbols=symbols,
            entropy=rate(information),
            bound=rate(bound),
            bits_per_symbol=rate(8 * output_bytes),
            payload_bits_per_symbol=rate(payload),
            overhead_bits_per_symbol=rate(8 * output_bytes - payload),
            blocks=dict(self._blocks),
            parts={
                name: {"bits_per_symbol": rate(bits), "entropy": rate(entropy_bits)}
                for name, (bits, entropy_bits) in self._parts.items()
            },
            chains=[*self._chains],
            cross_entropy=rate(payload) if modelled else None,
            kl_divergence=rate(payload - (bound or 0)) if modelled else None,
            base_saved_bytes=round(self._saved_bits / 8) if self._settings.rest else None,
            context_saving=self._context_bits / payload
            if self._settings.hinted and payload
            else None,
        )
