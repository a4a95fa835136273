"""Installs what a user would pick instead, at pinned versions, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path.home() / ".cache/persona-catalog/peers"
MATERIAL = "mkdocs-material==9.8.3"
ZENSICAL = "zensical==0.1.6"
RULESYNC = "rulesync@17.0.0"
APM = "apm-cli==0.35.0"
CONDA = ("hugo=0.162.1", "nodejs=22.22.3")

MKDOCS = FOLDER / "material/bin/mkdocs"
ZENSICAL_COMMAND = FOLDER / "zensical/bin/zensical"
APM_COMMAND = FOLDER / "apm/bin/apm"
HUGO = FOLDER / "conda/bin/hugo"
RULESYNC_COMMAND = FOLDER / "npm/node_modules/.bin/rulesync"
PATH = f"{FOLDER / 'conda/bin'}{os.pathsep}{os.environ['PATH']}"


def install() -> None:
    stamp, pins = FOLDER / "installed", " ".join((MATERIAL, ZENSICAL, RULESYNC, APM, *CONDA))
    if stamp.exists() and stamp.read_text() == pins:
        return
    for command in (
        [sys.executable, "-m", "venv", FOLDER / "material"],
        [FOLDER / "material/bin/pip", "install", "--quiet", "mkdocs==1.6.1", MATERIAL],
        [sys.executable, "-m", "venv", FOLDER / "zensical"],
        [FOLDER / "zensical/bin/pip", "install", "--quiet", ZENSICAL],
        [sys.executable, "-m", "venv", FOLDER / "apm"],
        [FOLDER / "apm/bin/pip", "install", "--quiet", APM],
        ["micromamba", "create", "--yes", "--quiet", "--prefix", FOLDER / "conda", "-c", "conda-forge", *CONDA],
        ["npm", "install", "--prefix", FOLDER / "npm", "--ignore-scripts", RULESYNC],
    ):
        subprocess.run(command, env=os.environ | {"PATH": PATH}, check=True, stdout=sys.stderr)
    stamp.write_text(pins)
