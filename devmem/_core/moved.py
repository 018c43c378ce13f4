"""Lets stored pickles open, though they name modules that have since moved."""

from __future__ import annotations

TYPE_CHECKING = False  # `import devmem` imports this, and typing would take most of its time
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

MOVED = {
    "devmem._core.loader": "devmem._discovery.loader",
    "devmem._tensor.copies": "devmem.buffer",
    "devmem.installed": "devmem.errors",
    "devmem.mr._ordering": "devmem._memory.ordering",
    "devmem.ort._cache": "devmem.ort._load.cache",
    "devmem.ort._cache.settings": "devmem.ort._load.cache.settings",
    "devmem.ort.absent": "devmem.ort",
    "devmem.ort.api": "devmem.ort",
    "devmem.ort.arenas": "devmem.ort devmem.ort.capi",
    "devmem.ort.compatibility": "devmem.ort.capi",
    "devmem.ort.device": "devmem.ort.devices",
    "devmem.ort.drop_in": "devmem.ort",
    "devmem.ort.library": "devmem.ort",
    "devmem.ort.memory_stats": "devmem.ort",
    "devmem.ort.options": "devmem.ort",
    "devmem.ort.placement": "devmem.ort",
    "devmem.ort.plugins": "devmem.ort",
    "devmem.ort.preload": "devmem.ort.environment",
    "devmem.ort.prepared": "devmem.ort",
    "devmem.ort.session_binding": "devmem.ort",
    "devmem.ort.session_info": "devmem.ort",
    "devmem.ort.sync_stream": "devmem.ort",
    "devmem.ort.value_vector": "devmem.ort.capi",
    "devmem.tensorrt.api": "devmem.tensorrt",
    "devmem.triton.api": "devmem.triton",
}
"""Each module that a release's pickles can name, and those that have its contents now."""
_MERGED = {"Copies": "Buffer", "SessionInfo": "InferenceSession"}
"""Base classes in those modules, which the pickle of a method names, and what has their methods."""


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
        *others, last = (__import__(it, fromlist=["_"]) for it in MOVED[module.__name__].split())

        def find(name: str) -> object:
            name = _MERGED.get(name, name)
            return getattr(next((it for it in others if hasattr(it, name)), last), name)

        vars(module)["__getattr__"] = find
