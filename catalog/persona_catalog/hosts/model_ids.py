"""A model id from config, in the form that a host takes."""

from persona_catalog.hosts.declaration import Host


def model_for(host: Host, model: str) -> str | None:
    """None if the host cannot run this model."""
    provider, slash, bare = model.partition("/")
    if host.vendor is None:
        return model if slash or not host.needs_provider else None
    if slash:
        return bare if provider in host.vendor.providers else None
    return model if model.startswith(host.vendor.bare) else None
