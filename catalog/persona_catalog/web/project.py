"""Runs MkDocs for our command line, on the working folder's `mkdocs.yml` or on one of our own."""

import errno
import io
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig

from persona_catalog.curate.mkdocs_file import CONFIGS, NAME, asks_for_catalog, find_config
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.publish.output import check_place
from persona_catalog.web.plugin import CatalogPlugin, SiteArguments

_STANDALONE = f"site_name: {NAME}\ntheme: {NAME}\nplugins: [{NAME}]\nexclude_docs: '!.nojekyll'\n"
# Without a mkdocs.yml, nothing says that the rest of docs/ is meant to be published.
_FOR_THE_SERVER = ("CNAME", ".nojekyll", "robots.txt", "_headers", "_redirects")


def build_site(arguments: SiteArguments, out: Path | None, site_url: str | None) -> tuple[Catalog, Path]:
    """Build into `out`, else the folder that `mkdocs.yml` names, else `site/`. Returns what was built, and where."""
    if out:
        check_place(out)
    with tempfile.TemporaryDirectory(prefix=f"{NAME}-") as docs:
        config, plugin = _configure(arguments, docs, site_dir=str(out.absolute()) if out else None, site_url=site_url)
        config.plugins.on_startup(command="build", dirty=False)
        try:
            with _printing_warnings():
                build(config)
        finally:
            config.plugins.on_shutdown()
    return plugin.catalog, Path(config.site_dir)


@contextmanager
def _printing_warnings() -> Iterator[None]:
    """Print MkDocs's warnings. With `strict`, it would otherwise only count them."""
    log, handler = logging.getLogger("mkdocs"), logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def serve_site(arguments: SiteArguments, port: int | None, tell: Callable[[str], None]) -> None:
    """Serve until interrupted. Any mistake is reported, in the browser too, and the server carries on."""
    from mkdocs.livereload import LiveReloadServer

    from persona_catalog.web.live import Preview

    with ExitStack() as undo:
        docs, root = (undo.enter_context(tempfile.TemporaryDirectory(prefix=f"{NAME}-")) for _ in range(2))
        started: CatalogPlugin | None = None

        def rebuild() -> None:
            nonlocal started
            config, plugin = _configure(arguments, docs, site_dir=root, site_url=server.url)
            for path in (config.docs_dir, config.theme.custom_dir, *config.watch):
                if path and path != docs:
                    server.watch(str(path))
            if not started:
                started = plugin
                config.plugins.on_startup(command="serve", dirty=False)
                undo.callback(config.plugins.on_shutdown)
                config.plugins.on_serve(server, config=config, builder=server.builder)
            try:
                build(config, serve_url=server.url)
            finally:
                plugin.watch(preview, config)
            if server.serve_thread.is_alive():
                tell("Reloaded.")

        host, usual_port, mount = _address(arguments, docs, root)
        server = LiveReloadServer(rebuild, host, port or usual_port, root, mount)
        undo.callback(server.shutdown)
        preview = Preview(server, lambda path: started.make(path) if started else None, tell)
        for path in (*CONFIGS, "docs", "personas"):
            server.watch(path)
        preview.rebuild()
        tell(f"Serving on {server.url}")
        try:
            server.serve()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise ProblemError(Problem(server.url, None, "the port is in use", "Name another with --port.")) from None


def _address(arguments: SiteArguments, docs: str, root: str) -> tuple[str, int, str]:
    """The host, port and path to serve on."""
    try:
        config, _ = _configure(arguments, docs, site_dir=root)
    except Exception:  # the first build meets it again, and reports it
        return "127.0.0.1", 8000, "/"
    return config.dev_addr.host, config.dev_addr.port, urlsplit(config.site_url or "/").path


def _configure(arguments: SiteArguments, docs: str, **overrides: str | None) -> tuple[MkDocsConfig, CatalogPlugin]:
    """Load MkDocs's config, and find our plugin in it. `docs` is a scratch folder, for a site with no `mkdocs.yml`."""
    file = find_config(Path())
    # Beside a catalog that was asked for by name, there may be a MkDocs site that has nothing to do with it.
    if file and (arguments.catalog is None or asks_for_catalog(file)):
        config = load_config(str(file), **overrides)
    else:
        for name in _FOR_THE_SERVER:
            Path(docs, name).unlink(missing_ok=True)
            if not file and Path("docs", name).is_file():  # another site's CNAME would claim that site's domain
                shutil.copyfile(Path("docs", name), Path(docs, name))
        overrides["site_dir"] = overrides["site_dir"] or str(Path("site").absolute())
        config = load_config(io.StringIO(_STANDALONE), docs_dir=docs, **overrides)
    plugin = config.plugins.get(NAME)
    if not isinstance(plugin, CatalogPlugin):
        remedy = f"Add `- {NAME}` under `plugins`. For a site of its own, name the catalog with --catalog."
        raise ProblemError(Problem(str(file or ""), None, "this site does not use the catalog's plugin", remedy))
    plugin.arguments = arguments
    return config, plugin
