"""Where the bundled catalog and the templates are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_TOP = _PACKAGE if (_PACKAGE / "personas").is_dir() else _PACKAGE.parent.parent

PERSONAS = _TOP / "personas"
TEMPLATES = _TOP / "templates"

INVENTORY = ".persona-catalog-files"
"""The name of the file in which a build lists what it wrote. It also marks the folder as a build's output."""
