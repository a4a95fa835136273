from persona_catalog.hosts import HOSTS
from persona_catalog.web import guides
from persona_catalog.web.guides import guides_for
from tests.sites import Document
from tests.support import run, write_catalog


def test_every_host_has_a_guide_and_one_that_was_not_run_says_so():
    found = guides_for(HOSTS)
    assert list(found) == [*HOSTS, "pi-smoose"]
    for guide in found.values():
        assert guide.summary and {"Which copy wins", "Calling an agent"} <= guide.sections.keys()
        assert guide.evidence.startswith("Not run") == (not guide.run)
        assert bool(guide.comparison) == guide.id.startswith("pi-")


def test_a_host_without_a_guide_gets_a_page_and_no_pi_comparison(project, monkeypatch):
    monkeypatch.setattr(guides, "FOLDER", project / "none")
    write_catalog(project / "personas", extra="hosts: [claude-code]")
    run("build")
    assert ".claude/agents" in Document(project / "site/pairing/claude-code/index.html").text
    assert "side by side" not in Document(project / "site/pairing/index.html").text
