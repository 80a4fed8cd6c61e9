"""Makes the Pythons that the tests start cheaper. They import this by PYTHONPATH, so it must run on Python 3.9.

It keeps the bytecode that Ansible throws away, which compiles a collection in every run and a payload in every task.
"""

import _imp
import builtins
import gc
import marshal
import os
import sys

FOLDER = os.environ.get("KUBEAPI_TEST_BYTECODE")
_compile = builtins.compile


def compile_once(source, filename, mode, *args, **options):
    # So Ansible's collection loader and zipimport call it, and nothing else does.
    is_import = not args and options in ({"dont_inherit": True}, {"dont_inherit": True, "flags": 0})
    if not (is_import and mode == "exec" and isinstance(source, bytes)):
        return _compile(source, filename, mode, *args, **options)
    path = os.path.join(FOLDER, f"{_imp.source_hash(0, source).hex()}.{sys.implementation.cache_tag}")
    try:
        with open(path, "rb") as file:
            code = marshal.loads(file.read())
    except OSError:
        code = _compile(source, filename, mode, **options)
        _keep(code, path)
    _imp._fix_co_filename(code, filename)
    return code


def _keep(code, path):
    draft = f"{path}.{os.urandom(8).hex()}"
    try:
        with open(draft, "wb") as file:
            file.write(marshal.dumps(code))
        os.replace(draft, path)
    except OSError:
        pass  # A task may run as another user.


if FOLDER:
    builtins.compile = compile_once
    gc.set_threshold(100_000)  # Most of them only import, and end.
