"""The plugins that the slow checkers look at."""

import re
from pathlib import Path

from .checkout import ROOT

GENERATED = "swagger_k8s_"


def plugin_files(folder: str, everything: bool) -> list[Path]:
    """The files of one plugin folder, relative to the root. Unless `everything`, one generated module of each shape."""
    files = sorted(path for path in (ROOT / "plugins" / folder).glob("*.py") if path.name != "__init__.py")
    if not everything:
        files = sorted({_shape(path): path for path in files}.values())
    return [path.relative_to(ROOT) for path in files]


def _shape(path: Path) -> object:
    """Generated modules with the same verb, scope, subresource and shared documentation differ only in names."""
    if not path.name.startswith(GENERATED):
        return path
    return tuple(
        re.findall(r'(?:verb|subresource)="\w+"|namespaced=\w+|kubeapi\.ops\.operation[\w.]+', path.read_text())
    )
