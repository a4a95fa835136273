"""Built sites, and ways to read them."""

import os
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

from tests.support import COMMAND, ROOT

SITE_URL = "https://example.invalid/team/agents/"
# Pages lead with the tool if its clone has a network address, so the builds give every clone the same one.
TOOL_ORIGIN = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "remote.origin.url",
    "GIT_CONFIG_VALUE_0": "https://example.invalid/persona-catalog",
}


def build(*arguments, cwd):
    env = os.environ | TOOL_ORIGIN
    done = subprocess.run([*COMMAND, "build", *arguments], cwd=cwd, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def build_project_site(out):
    """This project's own site, manual included."""
    build("--out", out, "--site-url", SITE_URL, cwd=ROOT)
    return out


class Document(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.ids, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.links += [value for name, value in attrs if name in ("href", "src")]
        self.ids += [value for name, value in attrs if name == "id"]

    def handle_data(self, data):
        self.text += data


def broken_links(site, pages="**/*.html"):
    """Each link of `pages` that reaches no file or no anchor of `site`, as published at SITE_URL."""
    documents = {path: Document(path) for path in site.rglob("*.html")}
    for path in site.glob(pages):
        for link in documents[path].links:
            url = urljoin(SITE_URL + path.relative_to(site).as_posix(), link)
            if not url.startswith(SITE_URL) and urlsplit(link).scheme == "https":
                continue
            parts = urlsplit(url.removeprefix(SITE_URL))
            target = site / unquote(parts.path)
            if not target.is_file() or (parts.fragment and parts.fragment not in documents[target].ids):
                yield path, link


def page_text(site, folder=""):
    """The words of the page in `folder`, with single spaces between them."""
    return " ".join(Document(site / folder / "index.html").text.split())
