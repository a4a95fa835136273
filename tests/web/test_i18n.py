"""mkdocs-static-i18n runs the whole build again, inside the first, for each further language."""

import subprocess
import sys

import pytest

from tests.sites import Document
from tests.support import COMMAND, write_catalog, write_files

I18N = "i18n: {languages: [{locale: en, name: English, default: true}, {locale: fr, name: French}]}"


@pytest.mark.parametrize("plugins", [f"{I18N}, persona-catalog", f"persona-catalog, {I18N}"], ids=["after", "before"])
def test_a_site_in_two_languages_has_one_catalog_in_the_first(project, plugins):
    write_catalog(project / "personas", extra="hosts: opencode")
    config = f"site_name: x\nstrict: true\nnav: [index.md, catalog/index.md]\nplugins: [search, {plugins}]"
    write_files(project, {"mkdocs.yml": config, "docs/index.md": "# Home", "docs/index.fr.md": "# Accueil"})
    for command in ([sys.executable, "-m", "mkdocs"], COMMAND):  # the second also finds the first's site unedited
        done = subprocess.run([*command, "build"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "Page skipped" not in done.stderr
        assert "../catalog/" in Document(project / "site/fr/index.html").links
        page = Document(project / "site/catalog/personas/scout/index.html").text
        assert "Report what you find." in page
        assert "Accueil" not in page
        assert (project / "site/catalog/agents/opencode/team-scout.md").is_file()
