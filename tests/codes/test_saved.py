"""Codes saved by the first release, which every later one must open. Never edit the documents."""

import math

import numpy as np
import pytest

from entcoder import HuffmanCode

START = '{"format": "entcoder code", "version": 1, '
TWO = '"codewords": ["0", "1"], '


@pytest.mark.parametrize(
    ("rest", "decoded", "entropy"),
    [
        (f'"sequence": "str", "symbols": ["a", "\\ud55c"], {TWO}"weights": [3, 3]}}', "a한", 1),
        (f'"sequence": "bytes", "symbols": [0, 255], {TWO}"weights": [0.5, 0.5]}}', b"\0\xff", 1),
        (
            f'"sequence": "int16", "symbols": [-300, 7], {TWO}"weights": null}}',
            np.array([-300, 7], np.int16),
            None,
        ),
    ],
)
def test_each_kind_of_sequence(rest, decoded, entropy):
    code = HuffmanCode.from_json(START + rest)
    assert (repr(code.decode("01")), code.entropy) == (repr(decoded), entropy)


def test_each_type_of_symbol():
    code = HuffmanCode.from_json(
        START + '"sequence": "list", "symbols": [null, true, 2.0, {"float": "-inf"}, '
        '{"complex": "(1+2j)"}, {"bytes": "00ff"}, {"tuple": [1, {"frozenset": ["a"]}]}, '
        '{"code points": [55357, 56832]}], "weights": null, '
        '"codewords": ["000", "001", "010", "011", "100", "101", "110", "111"]}'
    )
    symbols = [None, True, 2.0, -math.inf, 1 + 2j, b"\0\xff", (1, frozenset("a")), "\ud83d\ude00"]
    assert repr(code.decode("000001010011100101110111")) == repr(symbols)
