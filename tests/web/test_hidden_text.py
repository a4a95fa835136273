"""No page hides a character, and no download loses one."""

import gzip
from pathlib import Path

import pytest

from persona_catalog.web.prose import render_prompt
from persona_catalog.web.reveal import reveal
from tests.hidden import NEEDED, tags
from tests.sites import Document, build
from tests.support import persona_text, write_catalog, write_files

HIDING = "a\u200b\u202eb"
SPELLED = r"a\u200b\u202eb"
EXTRA = f"""\
description: {HIDING}
categories: {{research: {HIDING}}}
packs: {{duo: {{description: {HIDING}, personas: scout, workflows: go}}}}
workflows:
  go: {{description: {HIDING}, before: {HIDING}, steps: [{{persona: scout, task: {HIDING}, label: {HIDING}}}]}}
profiles: {{p: {{description: {HIDING}, agents: {{scout: {{append: {HIDING}}}}}}}}}
"""


@pytest.mark.parametrize("theme", ["persona-catalog", "mkdocs"])
def test_every_page_spells_hidden_characters_out(project, theme):
    keys = dict.fromkeys(("description", "example", "rationale", "tags"), HIDING)
    body = "\n\n".join([HIDING, *NEEDED.values()])
    write_catalog(Path("personas"), {"research/scout": persona_text(body, **keys)})
    write_catalog(Path("base"), {"research/scout": persona_text(f"Old.{tags('x')}")})
    settings = f"site_name: Team\ntheme: {theme}\nplugins: [search, persona-catalog]\n"
    files = {"personas/catalog.yml": f"title: {HIDING}\nprefix: team\n{EXTRA}"}
    write_files(project, files | ({"mkdocs.yml": settings, "docs/index.md": "# Hi"} if theme == "mkdocs" else {}))
    build("--base", "base", cwd=project)
    top = next(Path("site").rglob("llms.txt")).parent
    for path in (*Path("site").rglob("*.html"), top / "llms.txt"):
        assert not {"\u202e", tags("x")} & set(path.read_text("utf-8")), path
    for page in ("", "personas/scout/", "workflows/go/", "packs/duo/", "curation/", "changes/"):
        assert SPELLED in Document(top / page / "index.html").text
    assert SPELLED in (top / "llms.txt").read_text("utf-8")
    shown = Document(top / "personas/scout/index.html").text
    assert all(shown.count(text) == 2 for text in NEEDED.values())
    assert body in (top / "agents/claude-code/team-scout.md").read_text("utf-8")
    index = b"".join(gzip.decompress(path.read_bytes()) for path in top.rglob("*.pf_fragment")).decode()
    index += "".join(path.read_text("utf-8") for path in Path("site").rglob("search_index.json"))
    assert SPELLED.replace("\\", "\\\\") in index
    assert "\u202e" not in index


def test_a_mark_stands_only_where_an_element_can():
    html = reveal('<title>\u200b</title><p title="\u200b">\u200b</p>')
    assert html.startswith(r'<title>\u200b</title><p title="\u200b"><mark ')
    assert html.endswith(r'data-codes="8203">\u200b</mark></p>')


@pytest.mark.parametrize("prompt", ["Look.\u2028", "# Look\x1f", "a\0b", "```python\n\ufeffpass\n```"])
def test_markdown_drops_no_hidden_character(prompt):
    assert "<mark" in reveal(render_prompt(prompt))
