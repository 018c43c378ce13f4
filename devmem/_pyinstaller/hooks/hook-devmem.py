"""Collects the modules that devmem imports by name: on first use, or for a pickle."""

from PyInstaller.utils.hooks import collect_submodules

# Each runtime is collected only for an application that imports it, and so is `testing`, which
# would bring Hypothesis.
_APART = {"__main__", "_pyinstaller", "cli", "ort", "tensorrt", "testing", "triton"}

hiddenimports = [it for it in collect_submodules("devmem") if _APART.isdisjoint(it.split(".")[1:2])]
hiddenimports += collect_submodules("devmem_raw")
