"""Not the official package: a shim that makes `import onnxruntime` give devmem's binding."""

from typing import TYPE_CHECKING

from devmem.ort import install_as_onnxruntime as _install

if TYPE_CHECKING:
    from devmem.ort._standin.stubs.package import *  # noqa: F403
    from devmem.ort._standin.stubs.package import __version__ as __version__

__devmem_shim__ = True
_install()
