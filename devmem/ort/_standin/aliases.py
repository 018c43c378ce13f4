"""Makes `import onnxruntime` give devmem's binding."""

from __future__ import annotations

import importlib.machinery
import os
import sys
from types import ModuleType
from typing import Any

from devmem import ort
from devmem.errors import LibraryError
from devmem.ort._native import logs
from devmem.ort._standin import (
    CAPI,
    COLLECTION,
    PACKAGE,
    distribution,
    environment,
    errors,
    folder,
    names,
    session,
    subpackages,
)


class _Alias(ModuleType):
    """Stands in for one of the official package's modules. It finds each name on first use."""

    def __getattr__(self, name: str) -> Any:
        module = self.__name__
        if name == "__all__":
            return names.exported(module)
        if name == "__file__":
            return _file_of(module)
        if name == "__path__" and module in (PACKAGE, CAPI):
            return vars(self).setdefault(name, [os.path.dirname(_file_of(module))])
        if module == PACKAGE and name in names.TEXTS.split():
            return _about_the_package(name)
        return vars(self).setdefault(name, names.find(module, name))

    def __reduce__(self) -> tuple[Any, ...]:
        """cloudpickle sends only a plain module by its name, unless told to."""
        return importlib.import_module, (self.__name__,)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *names.exported(self.__name__)})


class _Spec(importlib.machinery.ModuleSpec):
    """An alias's spec. It finds the package's folder when asked, since that loads the library."""

    origin = property(lambda self: _file_of(self.name))
    submodule_search_locations = property(
        lambda self: getattr(sys.modules.get(self.name), "__path__", None)
    )


class _Loader(importlib.machinery.SourceFileLoader):
    """Leads `importlib.resources` to an alias's folder."""

    path = property(lambda self: _file_of(self.name), lambda self, path: None)


def install_as_onnxruntime() -> None:
    """Makes `import onnxruntime` give devmem, behaving as the official package, in this process.

    Call it before the code that you cannot edit imports `onnxruntime`. A second call does nothing.
    Subpackages such as `onnxruntime.quantization` come from your own copy of the official wheel,
    which `devmem install onnxruntime` keeps. Spawned workers are not affected: `devmem shim` and
    `devmem exec` reach every process.

    Raises LibraryError if the official package has been imported.
    """
    package = sys.modules.get(PACKAGE)
    if isinstance(package, _Alias):
        return
    if package is not None and not hasattr(package, distribution.MARKER):
        raise LibraryError("the official onnxruntime is imported already: call this first")
    for name in names.STUBS:
        # The shim's module is changed in place: another thread may be waiting for that very object.
        module = sys.modules.setdefault(name, ModuleType(name))
        _make_alias(module)
        if name != PACKAGE:
            parent, _, child = name.rpartition(".")
            setattr(sys.modules[parent], child, module)
    vars(sys.modules[COLLECTION])["C"] = sys.modules[names.STATE]
    errors.adopt_classes()
    logs.usual = environment.log_to_stderr
    session.replaceable = vars(sys.modules[names.STATE])
    sys.meta_path.insert(0, subpackages.Finder())
    sys.meta_path.append(distribution.MetadataFinder())


def _about_the_package(name: str) -> str:
    """One of `names.TEXTS`. What only a wheel knows is "" with none, as in the official package."""
    if name in ("__author__", "__version__", "version"):
        return "Microsoft" if name == "__author__" else ort.get_version_string()
    try:
        return getattr(importlib.import_module("onnxruntime.capi.build_and_package_info"), name, "")
    except ModuleNotFoundError:
        return ""


def _file_of(module: str) -> str:
    """Where the official `module` would be. Programs find `capi` from that."""
    path = os.path.join(folder.find(), *module.split(".")[1:])
    return os.path.join(path, "__init__.py") if module in (PACKAGE, CAPI) else f"{path}.py"


def _make_alias(module: ModuleType) -> None:
    name = module.__name__
    spec = module.__spec__ = module.__spec__ or importlib.machinery.ModuleSpec(name, None)
    spec.__class__ = _Spec
    module.__loader__ = spec.loader = _Loader(name, "")
    module.__package__ = PACKAGE if name == PACKAGE else CAPI
    for found_later in ("__file__", "__path__"):
        vars(module).pop(found_later, None)
    module.__class__ = _Alias
