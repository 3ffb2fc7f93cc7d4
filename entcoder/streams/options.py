"""A call's settings, which are remembered: working them out takes as long as coding 100 bytes."""

from collections.abc import Callable
from functools import lru_cache

from entcoder.planning.settings import Options, Settings, settings_for

_remembered: Callable[..., Settings] = lru_cache(typed=True)(settings_for)


def settings_from(method: str | None, options: Options) -> Settings:
    if not options:
        return _remembered(method)
    model = options.get("model")
    if model is None:  # dtypes can be equal and still differ, or have no hash
        return (settings_for if "dtype" in options else _remembered)(method, **options)
    if method is not None or len(options) > 1:
        return settings_for(method, **options)
    # A model keeps its own, since a cache would keep the model alive.
    settings: Settings = getattr(model, "default_settings", None) or settings_for(model=model)
    model.default_settings = settings
    return settings
