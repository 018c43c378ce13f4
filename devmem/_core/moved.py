"""Lets stored pickles open, though they name modules that have since moved."""

from __future__ import annotations

TYPE_CHECKING = False  # `import devmem` imports this, and typing would take most of its time
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

MOVED = {
    "devmem.installed": "devmem.errors",
    "devmem.mr._ordering": "devmem._memory.ordering",
    "devmem.ort._cache": "devmem.ort._load.cache",
    "devmem.ort._cache.settings": "devmem.ort._load.cache.settings",
    "devmem.ort.api": "devmem.ort",
    "devmem.ort.drop_in": "devmem.ort",
    "devmem.ort.options": "devmem.ort",
    "devmem.tensorrt.api": "devmem.tensorrt",
    "devmem.triton.api": "devmem.triton",
}
"""Each module that a release's pickles can name, and the one that has its contents now."""


class Finder:
    """Imports each module in MOVED. It goes last on `sys.meta_path`, so no other import asks it."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home = __import__(MOVED[module.__name__], fromlist=["__name__"])
        vars(module)["__getattr__"] = lambda name: getattr(home, name)
