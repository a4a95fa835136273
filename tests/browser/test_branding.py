"""A site in a team's own colour."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.visitor import PHONE, SIDEWAYS
from tests.sites import build
from tests.support import write_catalog, write_files

SETTINGS = """site_name: x
theme: {name: persona-catalog, logo: logo.svg}
plugins: [persona-catalog]
extra_css: [ours.css]
repo_url: https://github.com/acme/agents
"""
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 30"><rect width="900" height="30"/></svg>'
COLOUR = "link => getComputedStyle(link).color"


@pytest.mark.parametrize("accent", ["#ffe600", "#00ff00", "#000040"])
def test_any_accent_can_be_read_in_light_and_dark_and_a_wide_logo_fits(visit, publish, project, accent):
    write_catalog(project / "personas", extra="hosts: codex")
    docs = {"ours.css": f":root {{ --pc-accent: {accent} }}", "logo.svg": LOGO, "index.md": "See [help](help.md)."}
    write_files(project / "docs", docs | {"help.md": "# Help"})
    write_files(project, {"mkdocs.yml": SETTINGS})
    build(cwd=project)
    for scheme in ("light", "dark"):
        page = visit(publish(project / "site"), color_scheme=scheme, viewport=PHONE)
        page.get_by_label("Pick scout").check()
        assert page.locator(".introduction a").evaluate(COLOUR).startswith("oklch")
        assert [each["id"] for each in Axe().run(page).response["violations"]] == []
        assert page.evaluate(SIDEWAYS) == 0
