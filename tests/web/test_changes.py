"""What the site of a pull request says about its base."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from tests.sites import Document, build, page_text
from tests.support import persona_text, run, write_catalog, write_files


def test_a_reader_that_gets_a_shell_comes_before_eleven_new_writers(project):
    writers = {f"a/author-{letter}": persona_text(tools="read, edit, write") for letter in "abcdefghijk"}
    write_catalog(project / "before", {"a/viewer": persona_text()}, "hosts: [opencode]")
    write_catalog(project / "personas", {"a/viewer": persona_text(tools="read, bash")} | writers, "hosts: [opencode]")
    build("--base", "before", cwd=project)
    front = page_text(project / "site")
    assert "12 personas get more power than in before. See all the changes viewer gains bash" in front
    banner = front[: front.index("and 4 more, all new")]
    assert re.findall(r"author-(\w) is new, and has", banner) == list("abcdefg")
    assert re.search(r'class="card" data-name="(\w+)"', (project / "site/index.html").read_text())[1] == "viewer"
    widening = run("diff", "before").output.partition("## Personas")[0]
    rows = list(dict.fromkeys(re.findall(r"^\| `([\w-]+)`", widening, re.MULTILINE)))
    assert rows == ["viewer", *(path.removeprefix("a/") for path in writers)]


def test_a_changed_rule_and_a_changed_source_are_told_in_words(project):
    for folder, action, path in (("before", "deny", "old.md"), ("personas", "allow", "new.md")):
        native = f"{{opencode: {{permission: {{bash: {{'*': allow, 'git push *': {action}}}}}}}}}"
        persona = persona_text(tools="inherit", native=native, source=f"{{path: {path}, plugins: [one, two]}}")
        write_catalog(project / folder, {"a/runner": persona}, "hosts: [opencode]")
    build("--base", "before", cwd=project)
    changes = page_text(project / "site", "changes")
    assert "freedom from the rule that denies bash(git push *)" in changes
    assert "- source.path: old.md + source.path: new.md" in changes
    assert not re.search(r"lift:|permission=|\{'", changes + page_text(project / "site"))


def test_in_material_the_message_names_the_page_with_the_banner_and_links_lead_to_files(project):
    write_catalog(project / "before", extra="hosts: [opencode]")
    write_catalog(project / "personas", {"research/scout": persona_text(tools="read, bash")}, "hosts: [opencode]")
    settings = "site_name: Platform\ntheme: material\nplugins: [persona-catalog]"
    write_files(project, {"mkdocs.yml": settings, "docs/index.md": "[Guide](guide.md)", "docs/guide.md": "# Guide"})
    named = Path(re.search(r"Open (\S+),", run("build", "--base", "before").output)[1])
    assert "1 persona gets more power" in Document(named).text
    for page in (named, Path("site/index.html"), Path("site/catalog/changes/index.html")):
        links = (urlsplit(link) for link in Document(page).links)
        paths = {link.path for link in links if link.path and not link.netloc}
        assert [path for path in paths if not (page.parent / path).is_file()] == []
    run("build")
    assert Path("site/guide/index.html").is_file()
