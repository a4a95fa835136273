"""Where a repository keeps its agents, commands and skills: what a host would load, or else what a search finds."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from persona_catalog.hosts import HOSTS, LIKELIEST
from persona_catalog.hosts.agent_files import AGENT_FOLDERS
from persona_catalog.hosts.declaration import AGENTS, SKILLS, Host
from persona_catalog.library.document import decode
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.library.skill_files import SKILL_FILE, is_left_out
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.shipped import INVENTORY
from persona_catalog.sources.agents.candidates import host_folder
from persona_catalog.sources.agents.draft import to_slug
from persona_catalog.sources.license_files import is_license_file
from persona_catalog.sources.tree import NOT_ENTERED, Tree

_PLUGIN_HOSTS = [host for host in dict.fromkeys((LIKELIEST, *HOSTS.values())) if host.habits.plugin]
_MANIFESTS = {path for host in _PLUGIN_HOSTS for path in (host.habits.plugin, host.habits.marketplace) if path}
_ROOTS = sorted({root for host in HOSTS.values() for root in (host.project_root, host.habits.shared_root) if root})
_COMMAND_FOLDERS = {
    name for host in HOSTS.values() if not host.habits.commands_only_in_root for name in host.habits.command_folders
}
_ROOTED_COMMAND_FOLDERS = {(host.project_root, name) for host in HOSTS.values() for name in host.habits.command_folders}
_NOT_LOADED = re.compile(r"(?i)(^|/)(docs?|wiki|blog|tests?|__tests__|fixtures|examples?)/")
_CONFIGS = re.compile(r"(package|settings|hooks|\.mcp|\.[a-z0-9-]+-personas)\.jsonc?|catalog\.yml")
_PROJECT_CONFIGS = tuple(dict.fromkeys(name for host in HOSTS.values() for name in host.project_configs))
_CONFIG_PATHS = [
    f"{root}{name}"
    for host in HOSTS.values()
    for name in host.project_configs
    for root in ("", f"{host.project_root}/")
]
_TEXT_ENDINGS = (
    ".md",
    ".markdown",
    ".toml",
    ".txt",
    *(end for host in HOSTS.values() for end in (*host.suffixes, *host.config_names)),
)
# These say more of an agent's host than the plugin that it lies in.
_TELLING_SUFFIXES = tuple(host.suffix for host in HOSTS.values() if host.suffix != ".md")


@dataclass(frozen=True)
class About:
    """What a marketplace, a plugin or a package says of itself."""

    name: str = ""
    description: str = ""
    author: str = ""
    license: str = ""

    @classmethod
    def of(cls, *manifests: Mapping[str, Any]) -> "About":
        """The facts of these manifests, each from the first that has it. An author's address is left out."""

        def first(*keys: str) -> str:
            places = (place for each in manifests for place in (each, each.get("metadata")) if isinstance(place, dict))
            values = (place.get(key) for place in places for key in keys)
            texts = (value.get("name") if isinstance(value, dict) else value for value in values)
            return next((" ".join(text.split())[:1000] for text in texts if isinstance(text, str) and text.strip()), "")

        return cls(
            to_slug(first("name")), first("description"), plain_author(first("author", "owner")), first("license")
        )


def plain_author(text: str) -> str:
    """A name without the e-mail or web address that may follow it."""
    return re.sub(r"<[^>]*>|\(https?:[^)]*\)|\S+@\S+\.\S+", "", text[:200]).strip()


@dataclass(frozen=True)
class Plugin:
    """A plugin of a repository, and the host that it was written for."""

    about: About
    folder: str
    """Empty, or ending in a slash."""
    host: Host


@dataclass(frozen=True)
class Spot:
    """A file that may be an item. For a skill that is its `SKILL.md`."""

    kind: str
    path: str
    plugin: Plugin | None = None
    host: Host | None = None
    """None if its keys have to tell."""
    below: str = ""
    """A command's path from the folder that holds commands."""
    files: tuple[str, ...] = ()
    """All of a skill's."""


@dataclass
class Layout:
    """Where a repository's items may be, and what lies beside them."""

    about: About = field(default_factory=About)
    is_named: bool = False
    """Whether it has a name of its own, wherever it lies."""
    plugins: list[Plugin] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    """The files in its plugins and its hosts' folders, whether or not they are items."""
    left_out: dict[str, str] = field(default_factory=dict)


def find_layout(tree: Tree, everywhere: bool = False) -> Layout:
    """Where a repository keeps its items.

    It takes a marketplace's plugins, else a plugin, else the hosts' folders, else every file. With `everywhere`, a
    repository without plugins is always searched whole.
    """
    package = _json(tree, "package.json", may_fail=True)
    layout = _marketplace(tree, package) or _plugin(tree, package)
    if layout:
        others = (f"{root}/{name}" for root in _ROOTS for name in (AGENTS, SKILLS, *_COMMAND_FOLDERS))
        used = {spot.path for spot in layout.spots}
        for folder in filter(tree.has_folder, others):
            if not any(path.startswith(f"{folder}/") for path in used):
                layout.left_out[f"{folder}/"] = "the source has plugins, and this is in none of them"
        return layout
    credit = About.of(package)
    layout = Layout(About(author=credit.author, license=credit.license))
    in_roots = [*filter(tree.has, _PROJECT_CONFIGS), *(path for root in _ROOTS for path in _in_host_folder(tree, root))]
    layout.beside = in_roots
    layout.spots = list(search(tree, in_roots, "pi" in package))
    if everywhere or not any(spot.kind != PERSONA or _among_agents(spot.path) for spot in layout.spots):
        layout.spots = list(search(tree, tree.files(), "pi" in package))
        layout.beside = [path for path in tree.files() if _host_of(tree, path) or _is_kit(path)]
    return layout


def worth_opening(paths: Collection[str], top: str) -> Iterator[str]:
    """Those of a snapshot's files that reading the folder `top` in place may open."""
    inside = [
        path for path in paths if path.startswith(top) and not any(f"/{name}/" in f"/{path}" for name in NOT_ENTERED)
    ]
    has_plugins = any(top + path in paths for path in _MANIFESTS)
    roots = tuple(f"{top}{root}/" for root in _ROOTS)
    in_roots = not has_plugins and any(path.startswith(roots) and _is_in_item_folder(path) for path in inside)
    # An agent in a project's config may take its prompt from any text file.
    takes_any = not in_roots or any(top + path in paths for path in _CONFIG_PATHS)
    skills = {path.removesuffix(SKILL_FILE) for path in inside if PurePosixPath(path).name == SKILL_FILE}
    for path in inside:
        name = path.rpartition("/")[2]
        is_text = name.lower().endswith(_TEXT_ENDINGS)
        in_skill = _skill_of(path, skills) is not None
        if ((is_text or in_skill) and (takes_any or path.startswith(roots))) or _is_about(path):
            yield path
    above = {top[: slash.start()] for slash in re.finditer("(?<=/)|^", top[:-1])} if top else set()
    yield from (path for path in paths if path[: path.rfind("/") + 1] in above and _is_about(path))


def _is_about(path: str) -> bool:
    """Whether a file says something of the items around it."""
    name = path.rpartition("/")[2]
    is_manifest = any(f"/{path}".endswith(f"/{manifest}") for manifest in _MANIFESTS)
    is_config = name in _PROJECT_CONFIGS or bool(_CONFIGS.fullmatch(name))
    return is_manifest or is_config or name == INVENTORY or is_license_file(name)


def _is_in_item_folder(path: str) -> bool:
    return path.endswith(".md") and (_among_agents(path) or path.endswith(f"/{SKILL_FILE}") or "/commands/" in path)


def _among_agents(path: str) -> bool:
    return not set(AGENT_FOLDERS).isdisjoint(path.split("/")[:-1])


def _in_host_folder(tree: Tree, root: str) -> list[str]:
    """The files in a host's folder. Of `.github`, which has other uses, only the folders that a host reads."""
    if root != ".github":
        return tree.files(f"{root}/")
    folders = (*AGENT_FOLDERS, SKILLS, "prompts", "instructions", "hooks")
    return [path for name in folders for path in tree.files(f"{root}/{name}/")]


def _json(tree: Tree, path: str, may_fail: bool = False) -> dict[str, Any]:
    """A manifest's keys. One that is absent has none."""
    shown = posixpath.normpath(f"{tree.origin}/{path}") if "://" not in tree.origin else f"{tree.origin}/{path}"
    try:
        data = json.loads(decode(tree.small_file(path) or b"{}", shown))
    except (ValueError, RecursionError, ProblemError) as error:
        if may_fail:
            return {}
        cause = f"invalid JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else "it is not readable JSON"
        raise ProblemError(
            Problem(shown, getattr(error, "lineno", None), cause, "Mend it. No host loads it so.")
        ) from None
    return data if isinstance(data, dict) else {}


def _marketplace(tree: Tree, package: Mapping[str, Any]) -> Layout | None:
    """The layout of the first marketplace that has a plugin in this repository, or None."""
    for host in _PLUGIN_HOSTS:
        listing = _json(tree, host.habits.marketplace) if host.habits.marketplace else {}
        entries = [each for each in _listed(listing.get("plugins")) if isinstance(each, dict)]
        layout = Layout(About.of(listing, {key: package.get(key) for key in ("author", "license")}), is_named=True)
        folders = [_plugin_folder(tree, listing, entry) for entry in entries]
        for entry, folder in zip(entries, folders, strict=True):
            if folder is None:
                layout.left_out[f"plugin {About.of(entry).name}"] = "its files are not in this repository"
            elif not tree.is_output(folder + host.habits.plugin):
                manifest = _json(tree, folder + host.habits.plugin, may_fail=True)
                plugin = Plugin(About.of(entry, manifest, {"name": PurePosixPath(folder).name}), folder, host)
                _add_plugin(tree, layout, plugin, [entry, manifest], is_shared=folders.count(folder) > 1)
        if layout.plugins:
            return layout
    return None


def _plugin_folder(tree: Tree, listing: Mapping[str, Any], entry: Mapping[str, Any]) -> str | None:
    """The folder of a marketplace's entry: empty, or ending in a slash. None if it is not in the repository."""
    source = entry.get("source")
    about = listing.get("metadata")
    if not isinstance(source, str):
        return None
    start = about.get("pluginRoot") if isinstance(about, dict) else None
    for base in dict.fromkeys((str(start or ""), "")):
        path = _inside(base, source)
        if path == "":
            return ""
        if path and tree.has_folder(path):
            return f"{path}/"
    return None


def _plugin(tree: Tree, package: Mapping[str, Any]) -> Layout | None:
    """The layout of a repository that is itself a plugin with items, or None."""
    for host in _PLUGIN_HOSTS:
        if manifest := _json(tree, host.habits.plugin):
            about = About.of(manifest, package, {"name": tree.root.name})
            layout = Layout(about, is_named=True)
            _add_plugin(tree, layout, Plugin(about, "", host), [manifest], is_shared=False)
            if layout.spots:
                return layout
    return None


def _add_plugin(
    tree: Tree, layout: Layout, plugin: Plugin, manifests: list[Mapping[str, Any]], is_shared: bool
) -> None:
    """Add a plugin's items: those that it lists and, unless it shares its folder, those in the usual folders."""
    layout.plugins.append(plugin)
    kinds = {PERSONA: AGENTS, WORKFLOW: "commands", SKILL: SKILLS}
    lists = {
        kind: [each for one in manifests for each in _listed(one.get(key)) if isinstance(each, str)]
        for kind, key in kinds.items()
    }
    spots: dict[str, Spot] = {}
    for kind, usual in kinds.items():
        only_listed = is_shared and any(lists.values())
        places = lists[kind] if only_listed else [*lists[kind], usual]
        for named in places:
            path = _inside(plugin.folder, named)
            if path is not None:
                found = {spot.path: spot for spot in _in_plugin(tree, plugin, kind, path)}
                spots = found | spots
    layout.spots += sorted(spots.values(), key=lambda spot: spot.path)
    if plugin.folder:
        layout.beside += tree.files(plugin.folder)
    else:  # the rest of a repository is not the plugin's
        layout.beside += (
            *filter(tree.has, [".mcp.json"]),
            *(path for name in (*kinds.values(), "hooks") for path in tree.files(f"{name}/")),
        )
    for key in ("hooks", "mcpServers", "lspServers"):
        if any(isinstance(each.get(key), dict) for each in manifests):
            layout.left_out[f"{plugin.folder}{plugin.host.habits.plugin} ({key})"] = f"`{key}` are never carried"


def _in_plugin(tree: Tree, plugin: Plugin, kind: str, path: str) -> Iterator[Spot]:
    """The items of one kind in a file or a folder that a plugin names."""
    if kind == SKILL:
        folder = f"{path}/".removesuffix(f"{SKILL_FILE}/").lstrip("/")
        yield from _skills(tree.files(folder), plugin, lambda _: plugin.host)
        return
    start = f"{path}/".lstrip("/")
    files = [path] if tree.has(path) else tree.files(start)
    for file in files:
        if kind == PERSONA:
            yield Spot(PERSONA, file, plugin, None if file.endswith(_TELLING_SUFFIXES) else plugin.host)
        elif _is_command(file, plugin.host) or _is_command(file, LIKELIEST):
            host = plugin.host if plugin.host.habits.command_folders and _is_command(file, plugin.host) else LIKELIEST
            yield Spot(
                WORKFLOW, file, plugin, host, file.removeprefix(start) if file != path else posixpath.basename(file)
            )


def search(tree: Tree, paths: list[str], is_for_pi: bool) -> Iterator[Spot]:
    """The items among some files, by their paths alone. Any other file may be an agent."""
    skills = [
        spot
        for spot in _skills(paths, None, lambda path: _host_of(tree, path) or LIKELIEST)
        if _is_loaded(tree, spot.path)
    ]
    yield from skills
    in_skills = {path for spot in skills for path in spot.files}
    for path in paths:
        if path not in in_skills:
            yield _command(tree, path, is_for_pi) or Spot(PERSONA, path)


def _skills(paths: list[str], plugin: Plugin | None, host_of: Callable[[str], Host]) -> Iterator[Spot]:
    """A spot for each skill among `paths`, with all of its files."""
    folders = {path.removesuffix(SKILL_FILE) for path in paths if path.rpartition("/")[2] == SKILL_FILE}
    if not folders:
        return
    files: dict[str, list[str]] = {}
    for path in paths:
        folder = _skill_of(path, folders)
        if folder is not None and not any(map(is_left_out, path.removeprefix(folder).split("/"))):
            files.setdefault(folder, []).append(path)
    for folder, members in files.items():
        yield Spot(SKILL, folder + SKILL_FILE, plugin, host_of(folder + SKILL_FILE), files=tuple(members))


def _skill_of(path: str, folders: Collection[str]) -> str | None:
    """The outermost of these folders that holds a path."""
    if not folders:
        return None
    above = (path[: slash.end()] for slash in re.finditer("^|/", path))
    return next((folder for folder in above if folder in folders), None)


def _is_loaded(tree: Tree, path: str) -> bool:
    """Whether a skill is meant for use, and is not a sample or another program's copy."""
    hosts, below = host_folder(tree.root / path)
    if hosts and below and _host_of(tree, path):
        return below[0] in (SKILLS, "skill")
    above = "".join(f"{part}/" for part in path.split("/")[:-2])
    return not _NOT_LOADED.search(above.partition(f"{SKILLS}/")[0])


def _command(tree: Tree, path: str, is_for_pi: bool) -> Spot | None:
    """The command at `path`, or None. It must lie in a host's command folder, or in one at the top or beside items."""
    parts = (tree.root.name, *path.split("/"))
    index = next((index for index in range(len(parts) - 1) if _holds_commands(parts[: index + 1])), None)
    if index is None or _NOT_LOADED.search("/".join(parts[1:index]) + "/"):
        return None
    folder = parts[index]
    above = "".join(f"{part}/" for part in parts[1:index])
    owners, below = host_folder(tree.root / path)
    if below[:1] == (folder,):
        hosts = [HOSTS[owner] for owner in owners]
    elif index <= 1 or any(tree.has_folder(above + name) for name in (AGENTS, SKILLS)):
        hosts = [host for host in (LIKELIEST, *HOSTS.values()) if is_for_pi or not host.family]
    else:
        return None
    host = next((host for host in hosts if folder in host.habits.command_folders and _is_command(path, host)), None)
    return Spot(WORKFLOW, path, None, host, "/".join(parts[index + 1 :])) if host else None


def _holds_commands(folder: tuple[str, ...]) -> bool:
    """Whether a folder, given by the parts of its path, is named as some host's folder for commands."""
    return folder[-1] in _COMMAND_FOLDERS or folder[-2:] in _ROOTED_COMMAND_FOLDERS


def _is_command(path: str, host: Host) -> bool:
    """Whether a file is named as a command of `host` may be."""
    name = PurePosixPath(path.lower())
    suffix = PurePosixPath(host.workflow_files[-1].filename).suffix
    return name.suffix == suffix and name.stem not in ("readme", "claude", "agents")


def _host_of(tree: Tree, path: str) -> Host | None:
    """The host in whose folder a file lies. A folder above the source counts only if it is just above."""
    parts = (*tree.root.parts[-2:], *path.split("/")[:-1])
    owners = host_folder(tree.root / path)[0] if not set(_ROOTS).isdisjoint(parts) else []
    return HOSTS[owners[0]] if owners and "/.github/workflows/" not in f"/{path}" else None


def _is_kit(path: str) -> bool:
    """Whether a file of a collection is one that a plugin would hold beside its items."""
    return path == ".mcp.json" or path.startswith(("hooks/", "rules/"))


def _inside(folder: str, named: str) -> str | None:
    """A path that a manifest gives, from the top of the source. None if it leaves that."""
    path = posixpath.normpath(posixpath.join(folder, named.replace("\\", "/")))
    if path.startswith(("/", "..")) or ":" in path:
        return None
    return "" if path == "." else path


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
