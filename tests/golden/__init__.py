"""Files that every release must decode, each with the recipe that made it."""

import json
from hashlib import sha256
from pathlib import Path

FOLDER = Path(__file__).parent
MANIFEST = FOLDER / "recipes.json"


def digest(data):
    return sha256(data).hexdigest()


def manifest():
    """Each file's recipe, and the digest of its content."""
    return json.loads(MANIFEST.read_text()) if MANIFEST.exists() else {}


def stream_path(name):
    return FOLDER / f"{name}.entc"


def model_path(name):
    return FOLDER / f"{name}.model"
