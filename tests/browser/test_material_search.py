"""What Material's own search shows of an item."""

import subprocess
import sys

from playwright.sync_api import expect

from tests.support import persona_text, write_catalog, write_files

SETTINGS = "site_name: x\ntheme: {name: material, font: false}\nplugins: [search, persona-catalog]"
BODY = "## Method\n\n" + "- **Look** at `all` of it.\n" * 60 + "Go on. " * 200 + "Find the **okapi**."


def test_a_result_is_a_short_excerpt_without_markdown(visit, publish, project):
    write_catalog(project / "personas", {"a/ranger": persona_text(BODY)}, "hosts: codex")
    write_files(project, {"mkdocs.yml": SETTINGS, "docs/index.md": "# Home"})
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--quiet"], check=True)
    url = publish(project / "site")
    for word in ("okapi", "ranger", "look"):
        result = visit(f"{url}?q={word}").locator(".md-search-result a[href*='/ranger/']")
        expect(result).to_contain_text(word, ignore_case=True)
        text = result.text_content()
        assert len(text) < 450 and not set(text) & set("*#`"), text
