"""A catalog's changelog is published only if `catalog.yml` names it."""

import shutil
import subprocess

import pytest

from persona_catalog.sources import read_source, recall_source, stored_name
from tests.sites import Document, build
from tests.support import persona_text, run, snapshot, write_catalog, write_files

TEXT = "# Changelog\n\n## 2.0\n\nThe scout\nis quicker. <script>alert(1)</script>\n"
NAMED = "hosts: codex\nchangelog: CHANGELOG.md"


def catalog(folder, extra):
    return write_files(write_catalog(folder, extra=extra), {"CHANGELOG.md": TEXT})


def source_of(kind, folder):
    if kind == "zip":
        return shutil.make_archive(str(folder.with_name("packed")), "zip", folder)
    if kind == "git":
        for command in ("init -q", "add .", "-c user.name=T -c user.email=t@example.invalid commit -qm one"):
            subprocess.run(["git", *command.split()], cwd=folder, check=True)
        return f"git+{folder.as_uri()}"
    if kind == "site":
        build("--catalog", folder, cwd=folder.parent)
        return str(folder.with_name("site"))
    return str(folder)


@pytest.mark.parametrize("kind", ["folder", "zip", "git", "site"])
@pytest.mark.parametrize("is_named", [True, False])
def test_every_kind_of_source_has_it_only_if_it_is_named(project, kind, is_named):
    named = source_of(kind, catalog(project / "team", NAMED if is_named else "hosts: codex"))
    source = read_source(named, keep=True)
    for each in (source, recall_source(stored_name(named), source.revision)):
        assert ("CHANGELOG.md" in each.files) == is_named
        assert each.catalog().changelog_text == (TEXT if is_named else "")
        assert list(each.catalog().personas) == ["scout"]


def test_its_page_is_in_the_menu_and_shows_it_as_text(project):
    catalog(project / "personas", NAMED)
    build(cwd=project)
    assert "changelog/index.html" in Document(project / "site/index.html").links
    html = (project / "site/changelog/index.html").read_text()
    assert html.count("<h1") == 1 and "<h2>2.0</h2>" in html and "The scout\nis quicker. &lt;script&gt;" in html


def test_one_that_is_not_named_is_nowhere_in_the_site(project):
    catalog(project / "personas", "hosts: codex")
    build(cwd=project)
    files = snapshot(project / "site")
    assert b"CHANGELOG" not in files["catalog.zip"] and not any(b"is quicker" in each for each in files.values())


@pytest.mark.parametrize(("name", "words"), [("CHANGELOG.md", "is missing"), ("../x.md", "cannot be the changelog")])
def test_a_wrong_name_is_reported_at_its_line(project, name, words):
    write_catalog(project / "personas", extra=f"changelog: {name}")
    done = run("check")
    assert done.exit_code == 1 and words in done.output and "catalog.yml:3" in done.output


def test_an_import_keeps_ours_and_does_not_take_theirs(project):
    ours = catalog(project / "personas", NAMED)
    theirs = write_catalog(project / "theirs", {"a/other": persona_text()}, NAMED, prefix="them")
    write_files(theirs, {"CHANGELOG.md": "Theirs."})
    done = run("import", theirs)
    assert done.exit_code == 0, done.output
    assert (ours / "CHANGELOG.md").read_text() == TEXT and list(ours.glob("*/other.md"))
