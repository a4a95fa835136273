"""A team's starter repository, and the address from which its CI installs this tool."""

import json
import re
import secrets
import subprocess
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.folder import CATALOG_FILE, read_limited
from persona_catalog.library.schema import WEB_ADDRESS
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.shipped import TEMPLATES

WORKFLOW = ".github/workflows/catalog.yml"

_TEMPLATES = TEMPLATES / "starter"
_ASK_FOR_URL = "Pass --tool-url with the git URL of this tool, such as https://github.com/OWNER/persona-catalog."


def starter_files(folder: Path, prefix: str, requirement: str) -> dict[str, bytes]:
    """The files by path. A folder that has personas already gets no sample."""
    files = {
        WORKFLOW: workflow_file(requirement),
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


def workflow_file(requirement: str) -> bytes:
    return _fill("workflow.yml", TOOL=requirement)


def catalog_file(prefix: str, id: str | None = None, tool_url: str | None = None) -> bytes:
    """Without an `id`, it gets a random one."""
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
