"""Writes the golden files that are missing. One that exists is never changed."""

import json

from tests import golden
from tests.specimens import LARGE, RECIPES

entries = golden.manifest()
for name, recipe in (RECIPES | LARGE).items():
    if not golden.stream_path(name).exists():
        golden.stream_path(name).write_bytes(recipe.blob())
        if saved := recipe.saved_model():
            golden.model_path(name).write_bytes(saved)
        entries[name] = {"recipe": recipe._asdict(), "sha256": golden.digest(recipe.content())}
        lines = [f"{json.dumps(key)}: {json.dumps(entries[key])}" for key in sorted(entries)]
        golden.MANIFEST.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        print("wrote", name)
