"""Writes and checks packages in a repository's folder. As with a site, an inventory protects the other files there."""

from contextlib import closing
from pathlib import Path

from persona_catalog.hosts import HOSTS
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.publish.output import Staging, differences, write_files, write_inventory
from persona_catalog.publish.packages import Package, packages_of, repository_files, repository_parts
from persona_catalog.sources import read_own


def load_packages(named: str | None, host_id: str) -> tuple[list[Package], Path | None]:
    """The packages of the catalog that `--catalog` names, and its folder if it has one."""
    host = HOSTS.get(host_id)
    if not host or not host.package:
        takers = ", ".join(each.id for each in HOSTS.values() if each.package)
        message = f"there is no package for {host.name}" if host else "no such host"
        remedy = f"There are packages for {takers}. For another host, use `export` or `sync`."
        raise ProblemError(Problem(f"--host {host_id}", None, message, remedy))
    source = read_own(named)
    return packages_of(source.catalog(), host), source.own_folder


def stale_files(folder: Path, packages: list[Package]) -> dict[str, str]:
    """The files in `folder` that differ from what these packages would write, each with how."""
    return differences(folder, repository_parts(packages[0]), dict(repository_files(packages)))


def write_packages(folder: Path, packages: list[Package], catalog: Path | None) -> None:
    """Replace one host's packages in `folder`, all at once.

    `catalog` is the catalog's own folder, which is kept safe.
    """
    parts = repository_parts(packages[0])
    with closing(Staging(folder, catalog, parts)) as staging:
        write_files(staging.path, repository_files(packages))
        write_inventory(staging.path, parts)
        staging.commit()
