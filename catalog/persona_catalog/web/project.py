"""Runs MkDocs for our command line, on the working folder's `mkdocs.yml` or on one of our own."""

import errno
import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer
from mkdocs.utils import clean_directory

from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.web.output import check_replaceable
from persona_catalog.web.plugin import NAME, CatalogPlugin, Request

_STANDALONE = f"site_name: {NAME}\ntheme: {NAME}\nplugins: [{NAME}]\n"


def build_site(request: Request, out: Path | None, site_url: str | None) -> tuple[Catalog, Path]:
    """Build into `out`, else the folder that `mkdocs.yml` names, else `site/`. Returns what was built, and where."""
    if out:
        check_replaceable(out)
    with tempfile.TemporaryDirectory(prefix=f"{NAME}-") as empty:
        config, plugin = _configure(request, empty, site_dir=str(out.absolute()) if out else None, site_url=site_url)
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
    return plugin.catalog, Path(config.site_dir)


def serve_site(request: Request, port: int | None, tell: Callable[[str], None]) -> None:
    """Serve until interrupted. A broken catalog is reported, in the browser too, and the server carries on."""
    with tempfile.TemporaryDirectory(prefix=f"{NAME}-") as empty, tempfile.TemporaryDirectory() as root:
        config, plugin = _configure(request, empty, site_dir=root)

        def rebuild() -> None:
            try:
                build(_configure(request, empty, site_dir=root, site_url=server.url)[0], serve_url=server.url)
                tell("Reloaded.")
            except ProblemError as error:
                plugin.failure = error
                clean_directory(root)
                tell(str(error))

        mount = urlsplit(config.site_url or "/").path
        server = LiveReloadServer(rebuild, config.dev_addr.host, port or config.dev_addr.port, root, mount)
        missing = Path(root, "404.html")
        server.error_handler = lambda code: missing.read_bytes() if code == 404 and missing.exists() else None
        config.site_url = server.url
        config.plugins.on_startup(command="serve", dirty=False)
        try:
            build(config, serve_url=server.url)
            for path in filter(
                None, (config.docs_dir, config.config_file_path, config.theme.custom_dir, *config.watch)
            ):
                server.watch(path)
            config.plugins.on_serve(server, config=config, builder=rebuild)
            tell(f"Serving on {server.url}")
            server.serve()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise ProblemError(Problem(server.url, None, "the port is in use", "Name another with --port.")) from None
        finally:
            server.shutdown()
            config.plugins.on_shutdown()


def _configure(request: Request, empty: str, **overrides: str | None) -> tuple[MkDocsConfig, CatalogPlugin]:
    if file := next((name for name in ("mkdocs.yml", "mkdocs.yaml") if Path(name).exists()), None):
        config = load_config(file, **overrides)
    else:
        overrides["site_dir"] = overrides["site_dir"] or str(Path("site").absolute())
        config = load_config(io.StringIO(_STANDALONE), docs_dir=empty, **overrides)
    plugin = config.plugins.get(NAME)
    if not isinstance(plugin, CatalogPlugin):
        remedy = f"Add `- {NAME}` under `plugins`. For a site of its own, build from another folder with --catalog."
        raise ProblemError(Problem(file or "", None, "this site does not use the catalog's plugin", remedy))
    plugin.request = request
    return config, plugin
