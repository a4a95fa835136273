"""Find the config files that apply, and read each with the trust that its place earns."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from persona_catalog.config.jsonc import parse_jsonc
from persona_catalog.config.project import InstallKey, ProjectFile
from persona_catalog.config.review import errors, warnings
from persona_catalog.config.schema import ConfigFile, SystematicFile
from persona_catalog.config.settings import Config, Layer
from persona_catalog.library.document import MAX_FILE_BYTES, Document, decode
from persona_catalog.library.known_hosts import KnownHosts
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError

_MOVE_IT = "Move it to your user config, or vouch for this file with --config."


def find_files(env: Mapping[str, str], root: Path | None, custom: Path | None) -> Iterator[tuple[Path, bool]]:
    """Each layer's file, lowest first, and whether it is trusted. `root` is the project's folder, if there is one."""
    home = Path.home() / ".config"
    user = _first(Path(env.get("XDG_CONFIG_HOME") or home, "persona-catalog/config"), home / "opencode/systematic")
    project = _first(root / "persona-catalog", root / ".opencode/systematic") if root else None
    if not custom and (folder := env.get("OPENCODE_CONFIG_DIR")):
        custom = _first(Path(folder, "systematic"))
    for path, trusted in ((user, True), (project, False)):
        # Naming a project's file as the custom one is how a user vouches for it.
        if path and not (custom and os.path.realpath(path) == os.path.realpath(custom)):
            yield path, trusted
    if custom:
        yield custom, True


def load_config(
    files: Iterable[tuple[Path, bool]], catalog: Catalog, prefix: str, hosts: KnownHosts, way_out: str = _MOVE_IT
) -> Config:
    """The config in `files`, each with whether it is trusted, or every problem in them.

    `way_out` is the remedy for a key that a project may not set.
    """
    layers: list[Layer] = []
    problems: list[Problem] = []
    notes: list[Problem] = []
    profile = profile_origin = None
    for path, trusted in files:
        try:
            document = _read(path, trusted)
            file = document.validate(SystematicFile if path.stem == "systematic" else ConfigFile, hosts)
        except ProblemError as error:
            problems += error.problems
            continue
        layers.append(Layer.of(file, str(path), trusted, file.rules_under(prefix)))
        problems += errors(document, file, trusted, hosts, way_out)
        notes += warnings(document, file, layers[-1], catalog, way_out)
        if "profile" in file.model_fields_set:
            profile, profile_origin = file.profile, str(path)
    if problems:
        raise ProblemError(*problems)
    return Config(tuple(layers), profile, profile_origin, tuple(notes))


def read_project(root: Path, hosts: KnownHosts) -> ProjectFile | None:
    """The config of the project in `root`, if it has an `install` key."""
    if not (path := _first(root / "persona-catalog")):
        return None
    document = _read(path)
    entries = document.validate(InstallKey, hosts).install
    return None if entries is None else ProjectFile(path, document, entries)


def _read(path: Path, trusted: bool = False) -> Document:
    """Parse one config file."""
    if not trusted and path.exists() and not path.is_file():  # a cloned link to a terminal would wait for ever
        raise ProblemError(Problem(str(path), None, "it is not a regular file", "Replace it with one."))
    with path.open("rb") as stream:
        return parse_jsonc(decode(stream.read(MAX_FILE_BYTES + 1), str(path)), str(path))


def _first(*stems: Path) -> Path | None:
    """The first `.jsonc` or `.json` file that is there, for these paths without a suffix."""
    paths = (stem.with_suffix(suffix) for stem in stems for suffix in (".jsonc", ".json"))
    return next(filter(_is_there, paths), None)


def _is_there(path: Path) -> bool:
    """Whether a config file is there.

    A broken link counts, and so does a folder of ours that cannot be searched. Passing over either would drop its
    limits in silence, while reading it names the fault.
    """
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return path.suffix == ".json" and path.parent.is_symlink() and not path.parent.exists()
    except OSError:
        return path.parent.name == "persona-catalog"  # of other programs' folders, nothing can be told
    return True
