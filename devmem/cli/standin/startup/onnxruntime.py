"""Not the official package: a shim that makes `import onnxruntime` give devmem's binding."""

from devmem.ort import install_as_onnxruntime as _install

__devmem_shim__ = True
_install()
