"""A page shows hidden characters as escapes, and hands over the characters themselves."""

from playwright.sync_api import expect

from tests.browser.visitor import command, download
from tests.hidden import NEEDED
from tests.sites import build
from tests.support import persona_text, write_catalog


def test_the_exact_file_is_spelled_out_but_copied_and_saved_as_it_is(visit, publish, project):
    body = f"Look\u200b\u202e at <b>a/b-c\U000e0101\x1b, typed \\u200b.\n\n{NEEDED['family']} {NEEDED['flags']}\u2060"
    write_catalog(project / "personas", {"a/b": persona_text(body, description="A\u200bB.")}, "hosts: claude-code")
    build(cwd=project)
    file = (project / "site/agents/claude-code/team-b.md").read_bytes()

    page = visit((project / "site/personas/b/index.html").as_uri())
    assert download(page.locator(".panel").get_by_role("link", name="Download"), project).read_bytes() == file

    page = visit(publish(project / "site") + "personas/b/index.html")
    box = page.locator("details", has_text="The exact file")
    box.locator("summary").click()
    assert command(box) == file.decode()
    expect(box).to_contain_text(r"Look\u200b\u202e at <b>a/b-c\U000e0101\x1b")
    expect(box).to_contain_text(r"A\u200bB.")

    page.evaluate("navigator.clipboard.writeText('')")
    page.evaluate("() => { navigator.clipboard.writeText = undefined }")
    box.get_by_role("button").click()
    page.keyboard.press("ControlOrMeta+c")
    assert page.evaluate("navigator.clipboard.readText()") == file.decode()
