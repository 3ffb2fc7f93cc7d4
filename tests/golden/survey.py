"""What this process's instruction set reads from the golden files, and writes for each recipe."""

import json

import entcoder
from entcoder import native
from tests import golden
from tests.specimens import RECIPES


def read(name):
    saved = golden.model_path(name)
    model = entcoder.Model.load(saved) if saved.exists() else None
    return golden.digest(entcoder.decompress(golden.stream_path(name).read_bytes(), model=model))


def survey():
    return {
        "read": {name: read(name) for name in golden.manifest()},
        "written": {name: golden.digest(recipe.blob()) for name, recipe in RECIPES.items()},
    }


if __name__ == "__main__":
    print(json.dumps({native.CHOSEN: survey()}))
