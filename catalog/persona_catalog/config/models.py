"""What Pi's model list says about a model id. `scripts/update_models.py` regenerates the table."""

import difflib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from persona_catalog.library.overlay import split_thinking


class ModelFacts(NamedTuple):
    """What Pi's list says of one model."""

    context: int
    input_price: float
    """Dollars per million tokens; so is `output_price`."""
    output_price: float
    top_thinking: str | None
    """The highest thinking level, or None for a model that does not reason."""


@dataclass(frozen=True)
class ModelTable:
    source: str
    date: str
    models: dict[str, ModelFacts]


@cache
def model_table() -> ModelTable:
    """The copy of Pi's model list that ships with this tool."""
    data = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return ModelTable(data["source"], data["date"], {name: ModelFacts(*row) for name, row in data["models"].items()})


def model_facts(model_id: str) -> ModelFacts | None:
    """The facts for `provider/id`, with or without a `:thinking` suffix."""
    return model_table().models.get(split_thinking(model_id)[0])


@cache
def model_warning(model_id: str) -> tuple[str, str] | None:
    """A message and a remedy if the provider is known and has no such model. Users' own providers pass."""
    provider, slash, name = model_id.partition("/")
    table, start = model_table(), f"{provider.lower()}/"
    offered = [known.removeprefix(start) for known in table.models if known.startswith(start)]
    if not slash or not offered or model_facts(model_id):
        return None
    nearest = difflib.get_close_matches(name[:100].lower(), offered, n=1, cutoff=0)[0]
    return (
        f"`{model_id}` is not in Pi's model list of {table.date}",
        f"Did you mean `{start}{nearest}`? For an id that it does not know, tintinweb runs the parent's model.",
    )
