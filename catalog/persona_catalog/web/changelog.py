"""A catalog's changelog as HTML. Like a prompt, it cannot hide, load, link or run anything."""

import re

from markupsafe import Markup

from persona_catalog.web.prose import FLOWING, MAX_RENDERED, as_typed

_TITLE = re.compile(r"\A\s*# .*")
_RELEASE = re.compile(r"^(?=## )", re.MULTILINE)


def render_changelog(text: str) -> Markup:
    """The changelog without its title, in flowing paragraphs. A long one is parsed release by release."""
    text = _TITLE.sub("", text)
    parts = _RELEASE.split(text) if len(text) > MAX_RENDERED else [text]
    return Markup().join(as_typed(part) if len(part) > MAX_RENDERED else Markup(FLOWING.render(part)) for part in parts)
