"""A model id from config, in the form that a host takes."""

from typing import get_args

from persona_catalog.hosts.declaration import Host
from persona_catalog.library.overlay import Thinking

_LEVELS = get_args(Thinking)


def split_thinking(model: str) -> tuple[str, str | None]:
    """Pi's `id:level` as its two parts. Any other colon, as in `qwen3:8b`, belongs to the id."""
    base, _, level = model.rpartition(":")
    return (base, level) if base and level in _LEVELS else (model, None)


def model_for(host: Host, model: str) -> str | None:
    """None if the host cannot run this model."""
    provider, slash, bare = model.partition("/")
    if host.vendor is None:
        return model if slash or not host.needs_provider else None
    if slash:
        return bare if provider in host.vendor.providers else None
    return model if model.startswith(host.vendor.bare) else None
