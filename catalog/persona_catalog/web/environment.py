"""The Jinja environment of our own templates. Unlike MkDocs's, it escapes by default and lets nothing hide."""

import json
from collections.abc import MutableMapping
from functools import lru_cache, partial
from typing import Any, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from persona_catalog.config.models import model_facts, model_table, model_warning
from persona_catalog.hosts import HOSTS, calls
from persona_catalog.hosts.declaration import FIELDS
from persona_catalog.library.grant import ACCESS_LEVELS, TOOLS, Grant, in_words
from persona_catalog.library.hidden import spell_out
from persona_catalog.library.items import Ref
from persona_catalog.library.overlay import Thinking
from persona_catalog.library.prompt import CHARACTERS_PER_TOKEN, first_line
from persona_catalog.publish.discovery import INDEX, archive_path
from persona_catalog.publish.packages import install_commands
from persona_catalog.publish.site_target import run_among
from persona_catalog.shipped import TEMPLATES
from persona_catalog.web.changelog import render_changelog
from persona_catalog.web.compiled import CompiledTemplates
from persona_catalog.web.highlight import highlight
from persona_catalog.web.kinds import NO_POWER
from persona_catalog.web.profiles import ProfileView
from persona_catalog.web.prose import inert_markdown, render_phrase, render_prompt, render_prose
from persona_catalog.web.reveal import reveal
from persona_catalog.web.skill_view import MAX_FILES_BYTES, shown_files, shown_text

_FACTS = {
    "ACCESS_LEVELS": ACCESS_LEVELS,
    "CHARACTERS_PER_TOKEN": CHARACTERS_PER_TOKEN,
    "FIELDS": FIELDS,
    "HOSTS": HOSTS,
    "Grant": Grant,
    "MAX_FILES_BYTES": MAX_FILES_BYTES,
    "NO_POWER": NO_POWER,
    "ProfileView": ProfileView,
    "Ref": Ref,
    "SKILLS_INDEX": INDEX,
    "THINKING_LEVELS": get_args(Thinking),
    "TOOLS": TOOLS,
    "archive_path": archive_path,
    "calls": calls,
    "install_commands": install_commands,
    "model_facts": model_facts,
    "model_table": model_table,
    "model_warning": model_warning,
    "run_among": run_among,
    "shown_files": shown_files,
    "shown_text": shown_text,
}
_FILTERS = {
    "changelog": render_changelog,
    "first_line": first_line,
    "highlight": highlight,
    "in_words": in_words,
    "json": partial(json.dumps, ensure_ascii=False),
    "inert": inert_markdown,
    "number": "{:,}".format,
    "phrase": render_phrase,
    "prompt": render_prompt,
    "prose": render_prose,
}


class _Template(Template):
    def render(self, *args: Any, **kwargs: Any) -> str:
        """The finished text, with its hidden characters spelled out. Done here, no template can leave it out."""
        text = super().render(*args, **kwargs)
        return reveal(text) if (self.name or "").endswith(".html") else spell_out(text)


class _Environment(Environment):
    template_class = _Template

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """The globals as a plain dictionary. Jinja's own is a `ChainMap`, which every `import` of every page walks."""
        return {**self.globals, **(d or {})}


def make_environment(**site_facts: Any) -> Environment:
    environment = _Environment(
        loader=FileSystemLoader(TEMPLATES / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(),
    )
    environment.globals |= _FACTS | site_facts
    # `once(macro, …)`: thousands of pages have the same few blocks.
    environment.globals["once"] = lru_cache(maxsize=4096)(lambda macro, *arguments: macro(*arguments))
    environment.filters |= _FILTERS
    return environment
