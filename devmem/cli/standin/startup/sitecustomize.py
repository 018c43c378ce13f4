"""Runs as each Python starts under `devmem exec`, which puts this folder first on PYTHONPATH.

It imports nothing of devmem's until a program asks for `onnxruntime`. It may run on any Python 3.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

_HERE = os.path.dirname(os.path.abspath(__file__))
_DEVMEM_FOLDERS = os.environ.get("DEVMEM_EXEC_FOLDERS", "").split(os.pathsep)
_IS_TOO_OLD = sys.version_info < (3, 9)


class _Locations:
    """The package's folder, where other packages look for the library without importing it."""

    def __len__(self):
        return 1

    def __getitem__(self, index):
        from devmem.ort._standin import folder

        return [folder.find()][index]


class _Spec(ModuleSpec):
    origin = property(lambda _: os.path.join(_Locations()[0], "__init__.py"), lambda *_: None)


class _FirstFinder:
    """Finds the shim and the devmem that it belongs to, whatever else has those names."""

    def find_spec(self, name, path=None, target=None):
        if name == "onnxruntime" and _IS_TOO_OLD:
            raise ImportError("onnxruntime is devmem here, which needs Python 3.9 or later")
        if name == "onnxruntime":
            spec = _Spec(name, PathFinder.find_spec(name, [_HERE]).loader)
            spec.submodule_search_locations = _Locations()
            return spec
        if name in ("devmem", "devmem_raw") and not _IS_TOO_OLD:
            return PathFinder.find_spec(name, list(filter(None, _DEVMEM_FOLDERS)))
        return None


class _LastFinder:
    """Supplies the metadata of `onnxruntime`, if this Python has none."""

    def find_spec(self, name, path=None, target=None):
        return None

    def find_distributions(self, context=None):
        # Once it is imported, `install_as_onnxruntime` has added a finder that answers.
        name = getattr(context, "name", None)
        if name != "onnxruntime" or name in sys.modules or _IS_TOO_OLD:
            return iter(())
        from devmem.ort._standin.distribution import MetadataFinder

        return MetadataFinder().find_distributions(context)


def _run_the_hidden_one():
    """Runs the `sitecustomize` that Python would have found without this one."""
    folders = [os.path.abspath(it) for it in sys.path]
    later = folders[folders.index(_HERE) :] if _HERE in folders else folders
    spec = PathFinder.find_spec("sitecustomize", [it for it in later if it != _HERE])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        module = sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, _FirstFinder())
sys.meta_path.append(_LastFinder())
_run_the_hidden_one()
