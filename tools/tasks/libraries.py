"""The native libraries, headers and models that tests look for in .cache/."""

from __future__ import annotations

import platform
import shutil
import sys
from pathlib import Path

from tasks import environments
from tasks.environments import CACHE, ROOT, conda, install, once, run

_CUDA = {
    "11": ["nvidia-cuda-runtime-cu11==11.8.89", "nvidia-cuda-nvcc-cu11==11.8.89"],
    "12": ["nvidia-cuda-runtime-cu12==12.9.79", "nvidia-cuda-nvcc-cu12==12.9.86"],
    "13": ["nvidia-cuda-runtime==13.5.76", "nvidia-cuda-crt==13.5.79"],
}
_TENSORRT = {
    "rtx": "tensorrt-rtx-cu13-libs==1.7.1.116",
    "lean10": "tensorrt-lean-cu13-libs==10.16.1.11",
    "lean11": "tensorrt-lean-cu13-libs==11.4.0.106",
}
# NVIDIA's in-process package exists for one Python, and for a new glibc.
_OFFICIAL_TRITON = (
    *("--python-version=3.12", f"--python-platform={platform.machine()}-manylinux_2_39"),
    "tritonserver==2.70.0",
)


def wheels(name: str, *arguments: str) -> Path:
    """A folder with the files of those packages, and not of their dependencies."""
    folder = CACHE / name
    options = "--no-deps", f"--target={folder}"
    return once(folder, arguments, lambda: install(sys.executable, *options, *arguments))


def cuda(*majors: str) -> list[Path]:
    """libcudart and its headers. The wheels share their paths, so each version has a folder."""
    return [wheels(f"cuda{it}", *_CUDA[it]) for it in majors or _CUDA]


def cuda_provider() -> None:
    cuda("13")
    wheels("ort-gpu", "onnxruntime-gpu==1.30.0")


def older_onnxruntimes() -> list[Path]:
    """Values for DEVMEM_ONNXRUNTIME, the oldest library that devmem takes first."""
    return [
        conda("ort1.16", "onnxruntime-cpp=1.16.3=*cpu"),
        *(
            wheels(f"ort{it}", "--python-version=3.11", f"onnxruntime=={it}") / "onnxruntime"
            for it in ("1.19.2", "1.23.2")
        ),
    ]


def headers() -> Path:
    """The makers' own headers of ONNX Runtime and DLPack."""
    return conda("headers", "--no-deps", "onnxruntime-cpp=1.24.2=*cpu", "dlpack=1.3") / "include"


def tensorrt() -> None:
    for name, package in _TENSORRT.items():
        wheels(f"tensorrt/{name}", package)


def tensorrt_bindings(release: str) -> None:
    """NVIDIA's Python bindings of a release such as "10.3", which witness its vtables."""
    product = "tensorrt-rtx-cu13" if release.startswith("1.") else "tensorrt-cu12"
    wheels(f"tensorrt/bindings/{release}", f"{product}-bindings=={release}.*")


def triton() -> Path:
    """The Python for Triton's tests. They also need the oldest library, and the official names."""
    cuda()
    wheels("triton-official", *_OFFICIAL_TRITON)
    wheels("triton-oldest", "nvidia-pytriton==0.5.5")
    return environments.python("triton")


def triton_peers() -> Path:
    """A Python with NVIDIA's in-process package and gRPC client, for the benchmark."""
    folder = CACHE / "triton-peers"
    needs = "huggingface_hub", "nvidia-pytriton", "onnx", "onnxruntime", "tritonclient[grpc]"
    python, packages = folder / "bin" / "python", folder / "lib" / "python3.12" / "site-packages"

    def fill() -> None:
        base = conda("triton-peers-python", "python=3.12", "libstdcxx") / "bin" / "python"
        environments.uv("venv", f"--python={base}", "--no-project", folder)
        environments.install_devmem(python, environments.pins("triton"), *needs)
        install(python, "--no-deps", *_OFFICIAL_TRITON)
        # That package's library is a placeholder, which gives way to the one that devmem runs.
        (placeholder,) = packages.glob("tritonserver.libs/libtritonserver-*.so")
        placeholder.unlink()
        placeholder.symlink_to(next(packages.glob("nvidia_pytriton.libs/libtritonserver-*.so")))

    once(folder, (_OFFICIAL_TRITON, needs, environments.project_recipe("triton")), fill)
    return python


def operator_peers() -> None:
    """For the benchmark. The tests' environment has all that these two import."""
    wheels("operator-peers", "onnxruntime-extensions==0.15.2", "polygraphy==0.53.6")


def software_vulkan() -> tuple[Path, Path]:
    """A folder for the search path, and the driver's manifest."""
    prefix = conda("vulkan", "mesa-lavapipe", "libvulkan-loader")
    # The folder has only the loader, so that conda's other libraries shadow nothing.
    loader = prefix / "loader" / "libvulkan.so.1"
    if not loader.is_symlink():
        loader.parent.mkdir(exist_ok=True)
        loader.symlink_to("../lib/libvulkan.so.1")
    return loader.parent, next(prefix.glob("share/vulkan/icd.d/lvp_icd.*.json"))


def silero() -> None:
    wheels("silero", "silero-vad==6.3.*")


def classifiers() -> None:
    exporter, folder = ROOT / "tools" / "classifiers.py", CACHE / "classifiers"
    recipe = exporter.read_text(), (environments.PINS / "interop.txt").read_text()
    once(folder, recipe, lambda: run(environments.python("interop"), exporter, folder))


def smollm2() -> None:
    exporter, folder = ROOT / "examples" / "export_decoder.py", CACHE / "smollm2"
    recipe = exporter.read_text(), (environments.PINS / "export.txt").read_text()
    once(folder, recipe, lambda: run(environments.python("export"), exporter, folder))


def generation() -> None:
    """A decoder with GroupQueryAttention, two encoder-decoders, and the programs for audio."""
    environments.debian_packages({it: shutil.which(it) for it in ("ffmpeg", "flite")})
    builder = "onnxruntime_genai.models.builder", "--model_name=HuggingFaceTB/SmolLM2-135M-Instruct"
    for precision in ("fp32", "int4"):
        folder = CACHE / f"smollm2-{precision}"
        options = f"--output={folder}", f"--precision={precision}", "--execution_provider=cpu"
        download = f"--cache_dir={CACHE / 'hub'}", "--extra_options", "hf_token=false"
        _export(folder, "builder", *builder, *options, *download)
    for model in ("google-t5/t5-small", "openai/whisper-tiny"):
        folder = CACHE / model.partition("/")[2]
        command = "optimum.commands.optimum_cli", "export", "onnx", f"--model={model}"
        _export(folder, "export", *command, str(folder))


def _export(folder: Path, environment: str, *command: str) -> None:
    recipe = command, (environments.PINS / f"{environment}.txt").read_text()
    once(folder, recipe, lambda: run(environments.python(environment), "-m", *command))
