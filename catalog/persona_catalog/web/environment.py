"""The Jinja environment of our own templates. Unlike MkDocs's, it escapes by default."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from persona_catalog.config.models import model_facts, model_table, model_warning
from persona_catalog.hosts import HOSTS, calls
from persona_catalog.hosts.declaration import FIELDS
from persona_catalog.library.grant import ACCESS_LEVELS, TOOLS
from persona_catalog.library.model import CHARACTERS_PER_TOKEN
from persona_catalog.shipped import TEMPLATES
from persona_catalog.web.prose import highlight, inert_markdown, render_phrase, render_prompt, render_prose

_FACTS = {
    "ACCESS_LEVELS": ACCESS_LEVELS,
    "CHARACTERS_PER_TOKEN": CHARACTERS_PER_TOKEN,
    "FIELDS": FIELDS,
    "HOSTS": HOSTS,
    "NEVER_EMITTED": ("temperature", "top_p"),
    "TOOLS": TOOLS,
    "calls": calls,
    "model_facts": model_facts,
    "model_table": model_table,
    "model_warning": model_warning,
}
_FILTERS = {
    "highlight": highlight,
    "inert": inert_markdown,
    "number": "{:,}".format,
    "phrase": render_phrase,
    "prompt": render_prompt,
    "prose": render_prose,
}


def make_environment(**site_facts: Any) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals |= _FACTS | site_facts
    environment.filters |= _FILTERS
    return environment
