import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import entcoder
from entcoder import ans

random = np.random.RandomState(1)
MEAN, SCALE = random.uniform(-20, 20, 50_000), np.exp(random.uniform(-3, 3, 50_000))
CURVES = [(ans.Gaussian, stats.norm), (ans.Laplace, stats.laplace)]


@pytest.mark.parametrize(("curve", "oracle"), CURVES)
def test_curves_cost_what_scipy_says(curve, oracle):
    truth = oracle(MEAN, SCALE)
    symbols = np.rint(truth.rvs(random_state=0)).clip(-300, 300).astype(int)
    ideal = -np.log2(truth.cdf(symbols + 0.5) - truth.cdf(symbols - 0.5)).sum() / 8
    model = curve(MEAN, SCALE, -300, 300)
    stream = ans.encode(symbols, model)
    assert ideal < len(stream) < 1.0005 * ideal + 36
    assert np.array_equal(ans.decode(stream, model), symbols)


@pytest.mark.parametrize("curve", [ans.Gaussian, ans.Laplace])
@given(
    st.floats(-1e100, 1e100) | st.floats(-99, 99),
    st.floats(1e-100, 1e100) | st.floats(0.01, 1e4),
    st.integers(-(2**31), 2**31 - 2**22) | st.integers(-200, 0),
    st.integers(0, 2**22 - 1),
    st.data(),
)
def test_any_symbol_in_range_round_trips_however_unlikely(curve, mean, scale, low, span, data):
    symbols = [low, low + span, *data.draw(st.lists(st.integers(low, low + span), max_size=20))]
    model = curve(mean, scale, low, low + span)
    assert ans.decode(ans.encode(symbols, model), model).tolist() == symbols


def test_a_large_alphabet_costs_its_cross_entropy():
    probabilities = 1 / np.arange(1, 50_001) / (1 / np.arange(1, 50_001)).sum()
    symbols = np.random.RandomState(0).choice(50_000, 20_000, p=probabilities)
    model = ans.Categorical(probabilities)
    stream = ans.encode(symbols, model)
    assert len(stream) == pytest.approx(-np.log2(probabilities[symbols]).sum() / 8, rel=0.002)
    assert np.array_equal(ans.decode(stream, model), symbols)


def test_indexed_tables_may_be_ragged_and_equal_a_row_for_each_symbol():
    index = np.arange(3000).reshape(30, 100) % 2
    symbols = np.where(index, 1, -1)
    model = ans.Indexed([[1], [0, 1, 1]], index, low=-1)
    stream = ans.encode(symbols, model)
    assert 1500 / 8 < len(stream) < 1500 / 8 + 34
    assert np.array_equal(ans.decode(stream, model), symbols)
    rows = np.array([[1, 0, 0], [0, 0.5, 0.5]])[index]
    assert ans.encode(symbols, ans.Categorical(rows, low=-1)) == stream


@pytest.mark.parametrize("symbols", [[], 1, [[], []], [1.0, 0.0], [True, False]], ids=str)
@pytest.mark.parametrize("checked", [True, False])
def test_shapes_and_whole_numbers_of_any_type(symbols, checked):
    model = ans.Categorical([0.5, 0.5])
    assert ans.decode(ans.encode(symbols, model, checked=checked), model).tolist() == symbols


def test_step_by_step_with_a_model_that_follows_the_symbols():
    walk = np.random.RandomState(0).randint(-3, 4, 200).cumsum()
    decoder = ans.Decoder(whole := ans.encode(walk, ans.Gaussian([0, *walk[:-1]], 2)))
    encoder, decoded = ans.Encoder(), [0]
    while decoder.remaining:
        model = ans.Gaussian(decoded[-1], 2)
        decoded.append(int(decoder.decode(model)))
        encoder.encode(decoded[-1], model)
    assert decoded[1:] == walk.tolist()
    assert encoder.finish() == whole
    with pytest.raises(ValueError, match="0 remain"):
        decoder.decode(model)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16, ">f4", np.uint8])
def test_one_symbol_under_a_large_table_takes_the_slots_that_a_batch_would(dtype):
    random = np.random.default_rng(0)
    weights = np.exp(random.normal(-6, 3, 10_000)).clip(0, 200).astype(dtype)[::2]
    symbols = [0, 4999, *random.integers(0, 5000, 200).tolist()]
    whole = ans.encode(symbols, ans.Categorical(weights.tolist()))
    encoder, decoder = ans.Encoder(), ans.Decoder(whole)
    for symbol in symbols:
        encoder.encode(symbol, ans.Categorical(weights))
        assert decoder.decode(ans.Categorical(weights)) == symbol
    assert encoder.finish() == whole


def test_arrays_that_change_under_a_model_do_no_harm():
    mean, std = np.zeros(4), np.ones(4)
    model = ans.Gaussian(mean, std)
    mean[:], std[:] = [np.nan, np.inf, 0.5, 0], [1, np.inf, 0, -2]
    assert ans.decode(ans.encode([5, -7, 1, 3], model), model).tolist() == [5, -7, 1, 3]


def test_every_flip_cut_and_addition_is_an_error():
    model = ans.Laplace(0, 3)
    stream = ans.encode(np.arange(-20, 20), model)
    for bit in range(8 * len(stream)):
        damaged = bytearray(stream)
        damaged[bit // 8] ^= 1 << (bit % 8)
        with pytest.raises(entcoder.EntcoderError):
            ans.decode(damaged, model)
    for size in range(len(stream)):
        with pytest.raises(EOFError):
            ans.decode(stream[:size], model)
    with pytest.raises(entcoder.DamagedError, match="junk"):
        ans.decode(stream + b"\0", model)


@pytest.mark.parametrize(
    "other",
    [
        ans.Gaussian(0, 3.001),
        ans.Gaussian(1, 3, -127, 128),
        ans.Laplace(0, 3),
        ans.Gaussian([0], 3),
    ],
)
def test_the_wrong_model_is_an_error(other):
    with pytest.raises(entcoder.ModelError):
        ans.decode(ans.encode(np.arange(-9, 9), ans.Gaussian(0, 3)), other)


def test_a_short_stream_of_certain_symbols_is_held_to_max_size():
    model = ans.Categorical([1])
    stream = ans.encode(np.zeros(10**5, int), model)
    assert len(stream) < 40
    with pytest.raises(entcoder.SizeLimitError, match="max_size=None"):
        ans.decode(stream, model, max_size=1000)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ans.encode([1, 200], ans.Gaussian(0, 1)), r"symbols\[1\] is 200, outside -128"),
        (lambda: ans.encode([2**32], ans.Gaussian(0, 1)), "is 4294967296"),
        (lambda: ans.encode([0.5], ans.Gaussian(0, 1)), "not a whole number"),
        (lambda: ans.encode([0, 0, 0], ans.Gaussian([0, 0], 1)), "shape"),
        (lambda: ans.encode(np.zeros((2, 3)), ans.Gaussian(np.zeros((3, 2)), 1)), "shape"),
        (lambda: ans.Gaussian([0, np.nan], 1), r"mean\[1\] is nan"),
        (lambda: ans.Gaussian(0, [1, 0]), r"std\[1\] is 0"),
        (lambda: ans.Laplace(0, 1, 5, 4), "range 5 to 4"),
        (lambda: ans.Categorical([0.5, -0.1]), "is -0.1"),
        (lambda: ans.Categorical(np.float32([1, np.nan, 1])), r"probabilities\[1\] is nan"),
        (lambda: ans.Categorical([[1, 1], [1, np.inf]]), r"\[1, 1\] is inf"),
        (lambda: ans.Categorical([0, 0]), "no symbol"),
        (lambda: ans.Indexed([[1]], [0, 1]), r"index\[1\] is 1"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_probabilities_are_not_a_model():
    with pytest.raises(TypeError, match="Categorical"):
        ans.encode([0, 1], [0.5, 0.5])
    with pytest.raises(TypeError, match="Categorical"):
        ans.decode(ans.encode([0, 1], ans.Categorical([0.5, 0.5])), [0.5, 0.5])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_low_may_be_the_minimum_of_a_narrow_array(dtype):
    symbols = np.arange(256).astype(dtype)
    model = ans.Categorical(np.ones(256), low=symbols.min())
    assert np.array_equal(ans.decode(ans.encode(symbols, model), model), symbols)


def test_ragged_tables_may_be_an_array_of_objects():
    tables = [[1, 2], [3, 2, 1]]
    stream = ans.encode([1, 2], ans.Indexed(np.array(tables, object), [0, 1]))
    assert ans.decode(stream, ans.Indexed(tables, [0, 1])).tolist() == [1, 2]


@pytest.mark.parametrize(("shape", "why"), [((0,) * 33, "32 dimensions"), ((0, -1), "shape")])
def test_a_shape_that_could_not_be_decoded_is_not_written(shape, why):
    with pytest.raises(ValueError, match=why):
        ans.Encoder().finish(shape)
