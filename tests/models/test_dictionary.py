import json
import pickle
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from entcoder import Model
from entcoder.models import excerpt
from tests import reference
from tests.codings.samples import damaged, noise
from tests.reference import dictionary as specification


def record(seed):
    random = Random(seed)
    fields = {
        "station": random.choice(["Ardnamurchan", "Bell Rock", "Fastnet", "Skerryvore"]),
        "time": f"2026-03-{random.randrange(1, 29):02}T{random.randrange(24):02}:00:00Z",
        "wind": {"knots": random.randrange(60), "from": random.choice(["north", "south-west"])},
        "remarks": random.sample(["lamp trimmed", "fog signal sounded", "supplies landed"], 2),
    }
    return json.dumps(fields).encode()


SAMPLES, UNSEEN = [*map(record, range(400))], [*map(record, range(400, 440))]


@pytest.fixture(scope="module")
def model():
    return Model.train(SAMPLES, method="lz")


def round_trip(data, model):
    blob = entcoder.compress(data, model=model)
    assert entcoder.decompress(blob, model=model) == data
    return blob


def test_unseen_records_beat_zlib_with_a_preset_dictionary_and_the_same_framing(model):
    def deflated(data):
        deflate = zlib.compressobj(9, wbits=-15, zdict=b"".join(SAMPLES)[-32768:])
        return 19 + len(deflate.compress(data) + deflate.flush())

    assert sum(len(round_trip(data, model)) for data in UNSEEN) < sum(map(deflated, UNSEEN))


@given(st.lists(st.sampled_from([*UNSEEN, bytes(300), noise(270)]) | st.binary(), max_size=5))
def test_any_record_round_trips_and_follows_the_specification(model, parts):
    data = b"".join(parts)
    assert reference.decode(round_trip(data, model), model.to_json()) == data


@pytest.mark.parametrize("size", [16_383, 16_384, 16_385, 100_000])
def test_records_around_the_longest_for_fixed_codes(model, size):
    data = (b"".join(map(record, range(400, 600))) * 40)[:size]
    assert len(round_trip(data, model)) < len(entcoder.compress(data, "lz"))


def test_a_record_unlike_the_samples_costs_no_more_than_without_them(model, korean):
    assert len(round_trip(korean, model)) <= len(entcoder.compress(korean, "lz"))


def test_a_damaged_payload_is_refused_or_gives_what_the_specification_says(model):
    data = UNSEEN[0] + UNSEEN[1]
    whole, out = bytes(model.encode(memoryview(data)).payload), memoryview(bytearray(len(data)))
    for payload in damaged(whole[4:]):
        with suppress(entcoder.DamagedError):
            model.decode(memoryview(payload), out)
            assert out == specification.decode(whole[:4] + payload, len(data), model.to_json())


def test_it_is_saved_as_plain_data(model, tmp_path):
    model.save(tmp_path / "m")
    for copy in Model.load(tmp_path / "m"), pickle.loads(pickle.dumps(model)):
        assert copy == model
        assert round_trip(UNSEEN[0], copy) == round_trip(UNSEEN[0], model)


@pytest.mark.parametrize(
    "change",
    [
        {"text": "!"},
        {"text": "QUJD"},
        {"text": "QUJD" * 400_000},
        {"lengths": [[8] * 256]},
        {"lengths": [[9] * 256] * 8},
    ],
)
def test_a_damaged_file_is_refused(model, change):
    with pytest.raises(ValueError, match="damaged"):
        Model.from_json(json.dumps(json.loads(model.to_json()) | change))


def test_another_model_is_refused_by_name(model):
    blob = round_trip(UNSEEN[0], model)
    for other in None, Model.train(SAMPLES), Model.train(SAMPLES[:99], method="lz"):
        with pytest.raises(entcoder.ModelError, match=f"dictionary with id {model.id}"):
            entcoder.decompress(blob, model=other)


def test_threads_share_it(model):
    records = [data * 30 for data in UNSEEN] * 10
    with ThreadPoolExecutor(4) as pool:
        blobs = [*pool.map(round_trip, records, [model] * len(records))]
    assert blobs == [round_trip(data, model) for data in records]


@pytest.mark.parametrize("samples", [[b"a"], [b"", b"abcdefgh"], [bytes(100_000)], [noise(5000)]])
def test_odd_samples_still_give_a_model(samples):
    assert round_trip(UNSEEN[0], Model.train(samples, method="lz"))


def test_the_report_adds_up(model):
    _, report = entcoder.compress_with_report(UNSEEN[0] + UNSEEN[1], model=model)
    spent = sum(part["bits_per_symbol"] for part in report.parts.values())
    assert report.blocks == {"dictionary": 1}
    assert report.bound < spent == pytest.approx(report.payload_bits_per_symbol)
    # The frame, the id, and at most three bytes for the count and the end.
    assert 19 < report.output_bytes - spent * report.symbols / 8 <= 22


def test_too_many_samples_are_thinned_evenly(monkeypatch):
    monkeypatch.setattr(excerpt, "_MOST_BYTES", 100)
    kept = excerpt.Excerpt()
    for number in range(1000):
        kept.add(memoryview(b"%04d" % number))
    assert kept.records == [b"%04d" % number for number in range(0, 1000, 64)]


def test_train_reports_on_held_out_samples_and_names_a_better_kind(cli, tmp_path):
    (tmp_path / "samples").mkdir()
    for number, data in enumerate(SAMPLES):
        (tmp_path / "samples" / f"{number:03}").write_bytes(data)
    assert (
        b"With -m lz instead, they would come to"
        in cli("train", "-r", "samples", "-o", "code").stdout
    )
    trained = json.loads(cli("train", "-r", "samples", "-mlz", "-o", "m", "--json").stdout)
    model = Model.load(tmp_path / "m")
    assert (model, trained["better"]) == (Model.train(SAMPLES, method="lz"), None)
    achieved = sum(len(round_trip(data, model)) for data in UNSEEN) / sum(map(len, UNSEEN))
    assert trained["held_out_ratio"] == pytest.approx(achieved, rel=0.1)


def test_train_takes_lines_and_keeps_a_private_source_private(cli, tmp_path):
    (tmp_path / "shut").mkdir(0o700)
    for name in "open.jsonl", "shut/open.jsonl":
        (tmp_path / name).write_bytes(b"\n".join(SAMPLES))
        (tmp_path / name).chmod(0o644)
    for source, mode in ("open.jsonl", 0o644), ("shut/open.jsonl", 0o600), ("-", 0o600):
        arguments = "train", "-mlz", "--lines", "-fq", source, "-o", "m"
        cli(*arguments, input=b"\n".join(SAMPLES), umask=0o022)
        assert (tmp_path / "m").stat().st_mode & 0o777 == mode
    assert Model.load(tmp_path / "m") == Model.train(
        b"\n".join(SAMPLES).splitlines(True), method="lz"
    )
