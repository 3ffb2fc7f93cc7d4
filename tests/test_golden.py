"""The format is pinned: old files decode, by the specification too, and on every CPU alike."""

import json

import pytest

from entcoder import native
from entcoder.codings import Coding
from entcoder.container.reader import records_in
from tests import golden, reference
from tests.golden.survey import read, survey
from tests.specimens import LARGE, RECIPES, SMALL, Recipe

MANIFEST = golden.manifest()


def codings_in(blob):
    records = records_in(memoryview(blob))
    return {Coding(record.header.type) for record in records if record.header.size}


def test_every_recipe_has_a_golden_file():
    assert set(RECIPES | LARGE) <= set(MANIFEST), "run: python -m tests.golden"
    assert set(MANIFEST) == {path.stem for path in golden.FOLDER.glob("*.entc")}


def test_the_specimens_and_the_golden_files_each_use_every_coding():
    specimens = [recipe.blob() for recipe in SMALL.values()]
    files = [golden.stream_path(name).read_bytes() for name in MANIFEST]
    assert set().union(*map(codings_in, files)) == set(Coding)
    assert set().union(*map(codings_in, specimens)) == set(Coding) - {Coding.NUMBERS}  # only read


@pytest.mark.parametrize("name", [name for name in RECIPES if name != "stored"])
def test_no_specimen_gets_by_with_being_stored(name):
    assert Coding.STORED not in codings_in(RECIPES[name].blob())


@pytest.mark.parametrize("name", MANIFEST)
def test_both_decoders_give_what_the_recipe_put_in(name):
    saved = golden.model_path(name)
    model = saved.read_bytes() if saved.exists() else None
    content = Recipe(**MANIFEST[name]["recipe"]).content()
    assert read(name) == golden.digest(content) == MANIFEST[name]["sha256"]
    if name not in LARGE:
        assert reference.decode(golden.stream_path(name).read_bytes(), model) == content


@pytest.mark.parametrize("target", [each for each in native.AVAILABLE if each != native.CHOSEN])
def test_other_instruction_sets_read_and_write_the_same_bytes(python, target):
    done = python("-m", "tests.golden.survey", env={"ENTCODER_CPU": target})
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == {target: survey()}
