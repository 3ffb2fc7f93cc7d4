"""What is fuzzed: each specimen, and what no change to a specimen would reach."""

import numpy as np

import entcoder
from entcoder import ans
from entcoder.codings import require
from entcoder.transforms import burrows_wheeler
from tests import golden
from tests.fuzz.mutations import changed, resealed
from tests.specimens import CONTENTS, RECIPES, Recipe


class Container:
    mutant = staticmethod(resealed)

    def __init__(self, recipe):
        self.recipe, self.content = recipe, recipe.content()
        # An array's header is sealed as it stands, and may well describe another array.
        self.checks_content = not recipe.array

    def encode(self):
        return self.recipe.blob()

    def decode(self, blob):
        if self.recipe.array:
            return entcoder.decompress_array(blob, threads=1).tobytes()
        return entcoder.decompress(blob, threads=1, model=self.recipe.model())


class Released:
    """A block of type 7, which is no longer written. `recipe.method` names its golden file."""

    mutant = staticmethod(resealed)
    checks_content = True

    def __init__(self, recipe):
        self._blob = golden.stream_path(recipe.method).read_bytes()
        self.content = self.decode(self._blob)

    def encode(self):
        return self._blob

    def decode(self, blob):
        return entcoder.decompress(blob, threads=1)


class Symbols:
    """An unchecked stream of `entcoder.ans`."""

    mutant = staticmethod(changed)
    checks_content = False

    def __init__(self, recipe):
        self.content, random = recipe.content(), np.random.default_rng(recipe.seed)
        tables = random.dirichlet(np.ones(256), 3)
        mean, spread = (
            random.uniform(-50, 300, recipe.size),
            10 ** random.uniform(-3, 3, recipe.size),
        )
        self._model = {
            "categorical": lambda: ans.Categorical(tables[0]),
            "indexed": lambda: ans.Indexed(tables, random.integers(3, size=recipe.size)),
            "gaussian": lambda: ans.Gaussian(mean, spread, low=0, high=255),
            "laplace": lambda: ans.Laplace(mean, spread, low=0, high=255),
        }[recipe.method]()

    def encode(self):
        return ans.encode(np.frombuffer(self.content, np.uint8), self._model, checked=False)

    def decode(self, blob):
        return ans.decode(blob, self._model, max_size=2**20).astype(np.uint8).tobytes()


class Transform:
    """A sorted block as it leaves the arithmetic decoder, which stops nearly all other mutants."""

    mutant = staticmethod(changed)
    checks_content = False

    def __init__(self, recipe):
        self.content = recipe.content()

    def encode(self):
        column, starts = burrows_wheeler.forward(memoryview(self.content))
        return bytes([len(starts)]) + np.array(starts, "<u2").tobytes() + column

    def decode(self, blob):
        column = bytearray(blob[1 + 2 * blob[0] :])
        starts = np.frombuffer(blob, "<u2", blob[0], 1).tolist() if column else []
        require(burrows_wheeler.invert(memoryview(column), starts), "sort")
        return column


SUBJECTS = [
    *((Container, recipe) for recipe in RECIPES.values() if recipe.size and recipe.streams == 1),
    *((Symbols, Recipe(method=name)) for name in ("categorical", "indexed", "gaussian", "laplace")),
    *(
        (Released, Recipe(method=name))
        for name in ("ans-int16", "array-floats", "array-weights32", "array-long")
    ),
    (Transform, Recipe(size=30_000, method="sort")),
]


def subject_for(number, random):
    """Each subject in turn. After the first turn sizes vary, and often lie about a power of two."""
    kind, recipe = SUBJECTS[number % len(SUBJECTS)]
    if number >= len(SUBJECTS):
        edge = 2 ** random.randint(0, recipe.size.bit_length()) + random.randint(-2, 2)
        size = random.choice([random.randint(1, 2 * recipe.size), max(edge, 1)])
        source = random.choice([recipe.source, random.choice(list(CONTENTS))])
        recipe = recipe._replace(source=source, size=size)
    return kind(recipe._replace(seed=random.getrandbits(32)))
