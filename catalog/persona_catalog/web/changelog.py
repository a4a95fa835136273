"""A catalog's changelog as HTML. Like a prompt, it cannot hide, load, link or run anything."""

import re

from markupsafe import Markup

from persona_catalog.web.prose import MAX_RENDERED, prompt_parser

_TITLE = re.compile(r"\A\s*# .*")
_RELEASE = re.compile(r"^(?=## )", re.MULTILINE)


def render_changelog(text: str) -> Markup:
    """The changelog without its title, in flowing paragraphs. A long one is parsed release by release."""
    parser = prompt_parser()
    parser.options["breaks"] = False
    text = _TITLE.sub("", text)
    parts = _RELEASE.split(text) if len(text) > MAX_RENDERED else [text]
    as_typed = Markup('<pre class="as-typed">{}</pre>')
    return Markup().join(
        as_typed.format(part) if len(part) > MAX_RENDERED else Markup(parser.render(part)) for part in parts
    )
