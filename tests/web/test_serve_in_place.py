"""`serve --catalog .` in a repository that has no catalog.yml."""

import json
import os
import re
import time
from urllib.request import urlopen

from persona_catalog.web.watching import Repository
from tests.marketplace import LISTING, agent_text, write_marketplace
from tests.sites import build
from tests.support import write_files
from tests.web.test_serve import eventually, serving

UNREAD = {
    ".gitignore": "target/\n",
    "node_modules/kit/README.md": "Kit.",
    "docs/node_modules/kit/README.md": "Kit.",
    "target/notes.md": "Notes.",
    "src/main.py": "pass",
}


def epoch(page):
    return re.search(r"livereload\((\d+)", page)[1]


def test_an_edit_to_any_kind_of_item_or_to_a_manifest_shows(project):
    write_marketplace(project)
    edits = [
        ("plugins/web/agents/stylist.md", agent_text("stylist", "Edited."), "personas/stylist/"),
        ("plugins/vcs/commands/git/pull.md", "Edited.", "workflows/git-pull/"),
        ("plugins/web/skills/colours/data/palette.csv", "Edited.", "skills/colours/"),
        (".claude-plugin/marketplace.json", json.dumps(LISTING | {"description": "Edited."}), ""),
        ("LICENSE", "Edited.", "licenses/shop/"),
    ]
    with serving(False, "--catalog", ".") as served:
        eventually(served + "licenses/shop.txt", "MIT License")
        for path, content, page in edits:
            write_files(project, {path: content})
            eventually(served + page, "Edited.")


def test_an_empty_repository_shows_its_first_agent(project):
    with serving(False, "--catalog", ".") as served:
        eventually(served, "no agent, command or skill")
        write_files(project, {".claude/agents/scout.md": agent_text("scout")})
        eventually(served + "personas/scout/", "Report what you find.")


def test_other_work_in_the_repository_reloads_nothing(project):
    write_files(write_marketplace(project), UNREAD)
    with serving(False, "--catalog", ".") as served:
        before = epoch(eventually(served, "historian"))
        write_files(project, {path: "Edited." for path in UNREAD if path != ".gitignore"})
        build("--catalog", ".", cwd=project)
        time.sleep(1.5)  # three polls
        assert epoch(urlopen(served).read().decode()) == before


def test_the_watcher_enters_no_folder_that_is_never_read(project, tmp_path):
    write_files(project, {**UNREAD, "site/.persona-catalog-files": "", "site/agents/a.md": "", "kit/.git/a.md": ""})
    (project / "loop").symlink_to(".")
    (project / "outside").symlink_to(write_files(tmp_path / "outside", {"a.md": ""}))
    repository, folders = Repository(project), [str(project)]
    for folder in folders:
        folders += (entry.path for entry in repository.entries(folder) if entry.is_dir())
    assert sorted(os.path.relpath(each, project) for each in folders) == [".", "docs", "kit", "site", "src"]
