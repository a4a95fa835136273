"""A team's starter repository, and the address from which its CI installs this tool."""

import json
import re
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from persona_catalog.curate.mkdocs_file import NAME, asks_for_catalog, find_config, theme_and_plugins
from persona_catalog.files import read_regular
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.folder import CATALOG_FILE, read_limited
from persona_catalog.library.schema import WEB_ADDRESS
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.shipped import TEMPLATES

WORKFLOW = ".github/workflows/catalog.yml"

_TEMPLATES = TEMPLATES / "starter"
_BUILT_IN = (NAME, "mkdocs", "readthedocs", "search")
_PACKAGES = {
    **dict.fromkeys(("material", "blog", "group", "meta", "offline", "privacy", "tags"), "mkdocs-material"),
    "minify": "mkdocs-minify-plugin",
    "i18n": "mkdocs-static-i18n",
}
_REQUIREMENTS = ("docs/requirements.txt", "requirements-docs.txt")
_ASK_FOR_URL = "Pass --tool-url with the git URL of this tool, such as https://github.com/OWNER/persona-catalog."


def starter_files(folder: Path, prefix: str, requirement: str) -> dict[str, bytes]:
    """The files by path. A folder that has personas already gets no sample."""
    files = {
        WORKFLOW: workflow_file(requirement, site_requirements(folder)),
        ".gitignore": _fill("gitignore"),
        "README.md": _fill("README.md", TITLE=_title(prefix), TOOL=requirement),
        f"personas/{CATALOG_FILE}": catalog_file(prefix, tool_url=on_network(requirement)),
    }
    if not any((folder / "personas").glob("*/*.md")):
        files["personas/research/decision-finder.md"] = _fill("decision-finder.md")
    return files


def not_applied(folder: Path, prefix: str | None, requirement: str | None) -> Iterator[Problem]:
    """The options that had no effect on a file, since that was there already."""
    settings = folder / "personas" / CATALOG_FILE
    catalog = recover_catalog({CATALOG_FILE: read_limited(settings)}, "", HOSTS)
    if prefix and catalog.prefix != prefix:
        message = f"--prefix was not applied: this file was kept, and has the prefix `{catalog.prefix}`"
        yield Problem(str(settings), None, message, f"To change it, write `prefix: {prefix}` there.")
    if requirement and on_network(requirement) and catalog.tool_url != requirement:
        yield Problem(
            str(settings), None, "--tool-url was not applied to it", f'Write `tool_url: "{requirement}"` there.'
        )
    if requirement and requirement.encode() not in read_limited(folder / WORKFLOW):
        yield Problem(str(folder / WORKFLOW), None, "--tool-url was not applied to it", f"Set TOOL to {requirement}.")


def workflow_file(requirement: str, more: Sequence[str] = ()) -> bytes:
    """The starter's GitHub workflow. `more` is what else `pip install` is given."""
    return _fill("workflow.yml", TOOL=requirement, MORE="".join(f" {each}" for each in more))


def site_requirements(folder: Path) -> list[str]:
    """What pip must install besides this tool, if the catalog is part of the folder's MkDocs site."""
    names = _site_needs(folder)
    listed = [f"-r {path}" for path in _REQUIREMENTS if names and (folder / path).is_file()]
    return [*listed, *dict.fromkeys(_PACKAGES[name] for name in names if name in _PACKAGES)]


def site_warnings(folder: Path) -> Iterator[Problem]:
    """What the folder's own MkDocs site means for the starter's workflow."""
    config, workflow = find_config(folder), str(folder / WORKFLOW)
    if config and not asks_for_catalog(config):
        message = f"it publishes the catalog alone, in place of any Pages site that you build from {config.name}"
        remedy = f"For one site with both, add `- {NAME}` under `plugins`, delete this file and run `init` again."
        yield Problem(workflow, None, message, remedy)
    unknown = [name for name in _site_needs(folder) if name not in _PACKAGES]
    if unknown and not any((folder / path).is_file() for path in _REQUIREMENTS):
        message = f"it may lack the packages for these in your MkDocs site: {', '.join(unknown)}"
        yield Problem(workflow, None, message, "Add them to both of its `pip install` commands.")


def ignore_site(folder: Path) -> bool:
    """Add the built site to a `.gitignore` that lacks it. Returns whether it did. A link is left alone."""
    path = folder / ".gitignore"
    content = read_regular(path)[0]
    if content is None or re.search(rb"(?m)^/?site/?\s*$", content):
        return False
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    is_ended = not content or content.endswith(b"\n")
    with path.open("ab") as file:
        file.write((b"" if is_ended else line_end) + _fill("gitignore").strip() + line_end)
    return True


def _site_needs(folder: Path) -> list[str]:
    """The theme and plugins that neither MkDocs nor this tool brings, if the folder's site has the catalog."""
    config = find_config(folder)
    try:
        names = theme_and_plugins(config) if config else []
    except yaml.YAMLError:  # a build reports it, with its line
        return []
    return [name for name in names if name not in _BUILT_IN] if NAME in names else []


def catalog_file(prefix: str, id: str | None = None, tool_url: str | None = None) -> bytes:
    """The starter's `catalog.yml`. Without an `id`, it gets a random one."""
    tool = f'# Where the site tells its visitors to get this tool.\ntool_url: "{tool_url}"\n' if tool_url else ""
    return _fill(CATALOG_FILE, TITLE=_title(prefix), PREFIX=prefix, ID=id or secrets.token_hex(4), TOOL=tool)


def tool_origin() -> str:
    """The URL that this tool came from: for a clone on this machine, the clone's own origin if it has one."""
    record = json.loads(metadata.distribution("persona-catalog").read_text("direct_url.json") or "{}")
    if not (url := str(record.get("url", ""))):
        raise ProblemError(Problem("--tool-url", None, "where this tool was installed from is unknown", _ASK_FOR_URL))
    if "vcs_info" in record:
        return f"git+{url}@{record['vcs_info']['commit_id']}"
    if url.startswith("file:") and (clone := Path(url2pathname(urlsplit(url).path), ".git")).exists():
        asked = subprocess.run(
            ["git", "--git-dir", clone, "config", "remote.origin.url"], capture_output=True, text=True
        )
        return asked.stdout.strip() or url
    return url


def network_origin() -> str | None:
    """What `pip install` takes to get this tool on another machine, if that is known."""
    try:
        return on_network(pip_requirement(tool_origin()))
    except (ProblemError, OSError):
        return None


def on_network(requirement: str) -> str | None:
    return requirement if re.fullmatch(WEB_ADDRESS, requirement) else None


def pip_requirement(url: str) -> str:
    """What `pip install` takes for `url`, without any user name, password or query: they may be credentials."""
    url = re.sub(r"^([\w.-]+@[\w.-]+):/?(?=[^@]*(@[\w./-]+)?$)", r"ssh://\1/", url.strip())
    if "://" not in url and url and Path(url).exists():
        url = Path(url).resolve().as_uri()
    parts = re.fullmatch(
        r"(git\+)?(https?|ssh|git|file)://(?:([^/]*)@)?([^?#]*)(?:\?[^#]*)?(#subdirectory=[^&]*)?.*", url
    )
    # The address is written into YAML and a shell command, so it is kept to characters that mean nothing there.
    if not parts or not re.fullmatch(r"[\w.-]*(:\d+)?/[\w./@~%+=#:-]+", place := parts[4] + (parts[5] or ""), re.ASCII):
        raise ProblemError(Problem("--tool-url", None, "it is not a plain git URL", _ASK_FOR_URL))
    is_git = parts[1] or not (parts[2] == "file" or place.endswith((".whl", ".tar.gz", ".zip")))
    user = "git@" if parts[2] == "ssh" and parts[3] else ""
    return f"{'git+' if is_git else ''}{parts[2]}://{user}{place}"


def _title(prefix: str) -> str:
    return f"{prefix.replace('-', ' ').capitalize()} personas"


def _fill(template: str, **values: str) -> bytes:
    """Markers, not Jinja, whose braces a workflow uses for itself."""
    return re.sub("@([A-Z]+)@", lambda marker: values[marker[1]], (_TEMPLATES / template).read_text("utf-8")).encode()
