"""Every kind of source, read from real folders, zips, repositories and a server on loopback."""

import base64
import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from persona_catalog.library.catalog import BUNDLED
from persona_catalog.library.project import find_catalog
from persona_catalog.problems import ProblemError
from persona_catalog.sources import download, read_source
from tests.curate.helpers import commit, git
from tests.server import serving
from tests.support import persona_text, run, snapshot, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")

FILES = {"catalog.yml": b"title: Team\nprefix: team\n", "research/scout.md": persona_text().encode()}
LOGIN = "Basic " + base64.b64encode(b"me:hunter2").decode()


def refused(named, **options):
    with pytest.raises(ProblemError) as caught:
        read_source(named, **options)
    assert "hunter2" not in str(caught.value)
    return str(caught.value)


def zipped(place="{}"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in FILES.items():
            archive.writestr(zipfile.ZipInfo(place.format(path)), content)
    return buffer.getvalue()


def listing():
    content = zipped()
    listed = {"path": "catalog.zip", "sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)}
    return json.dumps({"catalog": listed}).encode()


# On this machine


@pytest.mark.parametrize("named", ["team", "team/personas", "team/personas/catalog.yml"])
def test_a_folder_may_be_named_by_its_repository_or_its_file(named):
    write_files(Path("team/personas"), FILES)
    assert read_source(named).files == FILES


def test_a_folders_revision_is_the_same_with_crlf():
    write_files(Path("lf"), FILES)
    write_files(Path("crlf"), {path: content.replace(b"\n", b"\r\n") for path, content in FILES.items()})
    revision = read_source("lf").revision
    assert read_source("crlf", locked=revision).revision == revision
    write_files(Path("lf"), {"research/scout.md": persona_text("Changed.")})
    assert "no longer has what the lock names" in refused("lf", locked=revision)


@pytest.mark.parametrize("place", ["{}", "./{}", "personas/{}", "team-1.0/{}", "team-1.0/personas/{}", "team\\{}"])
def test_a_zip_as_people_make_them(place):
    Path("team.zip").write_bytes(zipped(place))
    source = read_source("team.zip")
    assert (source.files, source.revision) == (FILES, hashlib.sha256(zipped(place)).hexdigest())


def test_a_built_site_on_disk(project):
    write_files(project / "a site", {"manifest.json": listing(), "catalog.zip": zipped(), "agents/a/b.md": ""})
    assert read_source("a site").files == read_source((project / "a site").as_uri()).files == FILES


@pytest.mark.parametrize("inside", [".", "personas", "personas/research", "docs/deep"])
def test_the_users_own_catalog_is_found_from_below(inside, project, monkeypatch):
    write_files(project, {f"personas/{path}": content for path, content in FILES.items()} | {"docs/deep/a.txt": ""})
    monkeypatch.chdir(inside)
    assert find_catalog().resolve() == project / "personas"
    assert "Checked 1 persona" in run("check").stdout


@pytest.mark.parametrize("command", ["check", "build"])
@pytest.mark.parametrize(
    ("name", "said"), [("catalog.yaml", "Rename it"), ("Catalog.yml", "Rename it"), ("other.txt", "is missing")]
)
def test_a_misnamed_catalog_is_not_passed_over_for_the_bundled_one(command, name, said, project):
    (write_catalog(project / "personas") / "catalog.yml").rename(project / "personas" / name)
    result = run(command)
    assert (result.exit_code, said in result.stderr, Path("site").exists()) == (1, True, False)


def test_a_catalog_outside_the_repository_or_of_another_tool_is_not_the_users(project):
    write_catalog(project.parent / "personas")
    write_files(project, {".git/HEAD": "", "catalog.yaml": "kind: Component", "docs/index.md": "# Docs"})
    assert find_catalog() == BUNDLED


# Git


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "the agents"
    write_files(folder / "personas", FILES)
    commit(folder)
    git(folder, "tag", "-a", "release/v1", "-m", "First")
    write_files(folder, {"personas/research/later.md": persona_text(), "teams/a/catalog.yml": "title: A"})
    commit(folder)
    return folder


@pytest.mark.parametrize("protocol", [0, 2])
def test_a_tag_or_a_commit_names_its_files(repository, home, protocol):
    write_files(
        home, {".gitconfig": f"[protocol]\nversion={protocol}\n[core]\nautocrlf=true\n[safe]\nbareRepository=explicit"}
    )
    first = git(repository, "rev-parse", "HEAD~1")
    for ref in ("release/v1", first, first[:8]):
        source = read_source(f"git+{repository.as_uri()}@{ref}")
        assert (source.files, source.revision) == (FILES, first)
    assert read_source(f"git+{repository.as_uri()}", locked=first).files == FILES


def test_the_default_branch_and_a_subdirectory(repository):
    assert "research/later.md" in read_source(f"git+{repository.as_uri()}").files
    assert read_source(f"git+{repository.as_uri()}@main#subdirectory=./teams/a/").files == {"catalog.yml": b"title: A"}


def test_check_diff_and_build_take_a_repository(repository):
    old, new = f"git+{repository.as_uri()}@release/v1", f"git+{repository.as_uri()}"
    assert f"Checked 2 personas in {new}" in run("check", "--catalog", new).stdout
    assert "later" in run("diff", old, "--catalog", new).stdout
    assert run("build", "--catalog", new, "--base", old).exit_code == 0
    assert "later" in Path("site/changes/index.html").read_text()


@pytest.mark.posix
def test_ssh_runs_with_the_users_own_command(repository, monkeypatch):
    ssh = write_files(Path.cwd(), {"ssh": '#!/bin/sh\necho "$1" > "$0.log"\nexec sh -c "$2"\n'}) / "ssh"
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH", str(ssh))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    assert read_source(f"git+ssh://git@localhost{repository}@release/v1").files == FILES
    assert Path("ssh.log").read_text() == "git@localhost\n"


@pytest.mark.parametrize(
    ("named", "said"),
    [
        ("git+{url}@v9", "no branch, tag or commit `v9`"),
        ("git+{url}@", "not a branch"),
        ("git+{url}@--upload-pack=x", "not a branch"),
        ("git+{url}@main:refs/heads/x", "not a branch"),
        ("git+{url}#subdirectory=../x", "does not name a folder"),
        ("git+{url}#subdirectory=teams", "it holds no catalog.yml, and no agent"),
        ("git+{url}/gone", "cannot be reached"),
        ("git+ext::true", "not supported"),
        ("git+http://127.0.0.1:1/x", "not supported"),
        ("git+git://127.0.0.1:1/x", "not supported"),
        ("git@localhost:acme/agents.git", "git+ssh://"),
        ("git+ssh://git@localhost:acme/agents", "slash after the host"),
        ("git+ssh://-oX=y/x", "not valid"),
        ("git+ssh://-x@localhost/x", "not valid"),
        ("git+https://me:hunter2@127.0.0.1:1/x", "password"),
        ("git+https://hunter2@127.0.0.1:1/x", "password"),
        ("git+https://127.0.0.1:1/x?token=hunter2", "password"),
        ("https://me:hunter2/@127.0.0.1:1/x", "not valid"),
        ("me:hunter2@127.0.0.1/x", "not supported"),
    ],
)
def test_a_bad_address_says_why(repository, named, said):
    assert said in refused(named.format(url=repository.as_uri()))


@pytest.mark.posix
def test_no_hook_runs_and_no_other_transport(repository, home, project, monkeypatch):
    hook = write_files(home, {"hooks/reference-transaction": f"#!/bin/sh\ntouch {project}/ran\n"}) / "hooks"
    (hook / "reference-transaction").chmod(0o755)
    short = git(repository, "rev-parse", "--short", "HEAD")
    settings = (
        f'[core]\nhooksPath={hook}\n[protocol]\nallow=always\n[url "ext::touch {project}/ran "]\ninsteadOf=file:///x'
    )
    write_files(home, {".gitconfig": settings})
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    read_source(f"git+{repository.as_uri()}@{short}")
    assert "not allowed" in refused("git+file:///x")
    assert snapshot(project) == {}


@pytest.mark.posix
def test_links_stay_inside_and_submodules_are_not_fetched(repository):
    for name, target in {"out": "../../teams/a/catalog.yml", "dead": "none", "twin": "scout.md", "far": "/x"}.items():
        (repository / f"personas/research/{name}.md").symlink_to(target)
    commit(write_files(repository / "personas/module", {"a.md": persona_text()}))
    commit(repository)
    source = read_source(f"git+{repository.as_uri()}")
    assert source.files["research/twin.md"] == FILES["research/scout.md"]
    assert sorted(Path(problem.path).stem for problem in source.problems) == ["dead", "far", "module", "out"]


def test_a_locked_commit_comes_from_the_cache_or_is_missed(repository, home):
    address = f"git+{repository.as_uri()}"
    source = read_source(address, keep=True)
    shutil.rmtree(repository)
    assert read_source(address, locked=source.revision) == source
    [kept] = home.glob(".cache/persona-catalog/*")
    kept.write_bytes(kept.read_bytes().replace(b"Report", b"Ignore"))
    assert "cannot be reached" in refused(address, locked=source.revision)
    commit(write_catalog(repository))
    assert "no longer has what the lock names" in refused(address, locked=source.revision)


# HTTP


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.delenv("NETRC", raising=False)
    with serving() as server:
        yield server


def guard(server):
    def page(content):
        return lambda request: request.answer(
            *((content,) if request.headers["Authorization"] == LOGIN else (b"", 401))
        )

    server.pages |= {"/agents/manifest.json": page(listing()), "/agents/catalog.zip": page(zipped())}


@pytest.mark.parametrize("ending", ["/v1.zip", "/catalog.zip", "/v1.zip?token=hunter2"])
def test_a_zip_needs_no_site(server, ending):
    server.pages[f"/agents{ending}"] = zipped("team/{}")
    source = read_source(server.url + ending)
    assert (source.files, "hunter2" in source.origin) == (FILES, False)
    assert "404" in refused(f"{server.url}/gone{ending}")


@pytest.mark.parametrize(
    "text",
    ["machine 127.0.0.1 login me password hunter2", "machine 127.0.0.1\r\n login me\r\n\r\n password hunter2\r\n"],
)
def test_a_login_comes_from_netrc_and_is_not_stored(server, home, text):
    guard(server)
    write_files(home, {".netrc": text})
    source = read_source(server.url, keep=True)
    assert source.files == FILES
    assert b"hunter2" not in b"".join(snapshot(home / ".cache").values())
    server.pages.clear()
    assert read_source(server.url, locked=source.revision).files == FILES


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "has none for 127.0.0.1"),
        ("default login me password hunter2", "has none for 127.0.0.1"),
        ("machine 127.0.0.1 login you password hunter2", "refused the one in"),
        ("machine 127.0.0.1 login me hunter2", "cannot be read"),
        ("\ufeffmachine 127.0.0.1 login me password hunter2", "no BOM"),
    ],
)
def test_a_401_says_that_it_wants_a_login(server, home, text, said):
    guard(server)
    write_files(home, {".netrc": text})
    assert "wants a login" in (message := refused(server.url))
    assert said in message


def test_a_login_is_not_sent_on(server, home):
    write_files(home, {".netrc": "machine 127.0.0.1 login me password hunter2"})
    with serving() as other:
        other.pages["/agents/a.zip"] = zipped()
        server.pages["/agents/a.zip"] = lambda request: request.answer(b"", 302, Location=f"{other.url}/a.zip")
        assert read_source(f"{server.url}/a.zip").files == FILES
    assert (server.logins, other.logins) == ([LOGIN], [None])


def test_a_redirect_to_a_login_page_says_so(server):
    server.pages["/sso?state=hunter2"] = b"\n<!doctype html><form>"
    server.pages["/agents/manifest.json"] = lambda request: request.answer(b"", 302, Location="/sso?state=hunter2")
    assert "login page" in refused(server.url)


def test_a_redirects_body_is_not_read(server):
    def endless(request):
        request.answer(b"", 302, Location="/b.zip", **{"Content-Length": 2**40})
        server.over.wait()

    server.pages |= {"/agents/a.zip": endless, "/b.zip": zipped()}
    assert read_source(f"{server.url}/a.zip").files == FILES


@pytest.mark.parametrize(("to", "said"), [("/agents/a.zip", "loop"), ("file:///x.zip", "not HTTPS")])
def test_a_redirect_that_leads_nowhere_good(server, to, said):
    server.pages["/agents/a.zip"] = lambda request: request.answer(b"", 302, Location=to)
    assert said in refused(f"{server.url}/a.zip")


def test_headers_that_drip_time_out(server, monkeypatch):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not server.over.wait(0.02):
            request.wfile.write(b"x")

    monkeypatch.setattr(download, "PATIENCE_SECONDS", 0.3)
    server.pages["/agents/manifest.json"] = drip
    assert "timed out" in refused(server.url)
