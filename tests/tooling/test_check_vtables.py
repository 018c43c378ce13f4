"""The check of C++ vtables, on a small SDK of the same form as TensorRT's."""

import subprocess

import pytest

import check_abi
import cpp_declarations

THEIRS = """
namespace nvinfer1 {
enum class Mode : int { kFAST = 1 };
class Dims64 { public: int nbDims; long d[8]; };
class INoCopy { protected: virtual ~INoCopy() = default; };
class IBase { public: virtual int language() const; virtual int info() const; virtual ~IBase(); };
class ILogger : public IBase {
public:
    int info() const override;
    virtual void log(Mode, char const *) noexcept = 0;
    ~ILogger() override;
};
namespace apiv {
class VRoot { public: virtual ~VRoot() = default; };
class VEngine : public VRoot {
public:
    virtual void load(int) = 0;
    virtual void load(long, long) = 0;
    void plain();
#ifdef NEVER
    virtual void hidden() = 0;
#endif
    virtual Dims64 shape(Dims64 const &, bool) const = 0;
    virtual void later() = 0;
};
}
class IEngine : public INoCopy { protected: apiv::VEngine *mImpl; };
}
extern "C" int getInferLibVersion() noexcept;
"""
OURS = """
#include <stdbool.h>
enum Mode { Mode_kFAST = 1 };
struct Dims64 { int nbDims; long d[8]; };
struct ILogger_vtable {
    int (*language)(void *), (*info)(void *);
    void (*destruct)(void *), (*destroy)(void *), (*log)(void *, enum Mode, const char *);
};
struct VEngine_vtable {
    void *unused[2];
    void (*load)(void *, int);
    void *unused2;
    struct Dims64 (*shape)(void *, const struct Dims64 *, bool);
};
int getInferLibVersion(void);
"""


def check(folder, old="#ifdef", new="#ifdef"):
    files = {
        "NvInfer.h": THEIRS,
        "NvInferVersion.h": "#define NV_TENSORRT_MAJOR 11\n#define NV_TENSORRT_MINOR 1\n",
        "NvInferPlugin.h": "",
        "tensorrt.h": OURS,
        "tensorrt11.h": '#define TENSORRT_RELEASE 1100\n#include "tensorrt.h"\n',
    }
    for name, text in files.items():
        (folder / name).write_text(text.replace(old, new))
    return check_abi.main(["tensorrt", str(folder), "--ours", str(folder / "tensorrt.h")])


def test_slots_are_where_the_compiler_puts_them(tmp_path):
    assert check(tmp_path) == 0
    methods = ["ILogger::language", "ILogger::info", "ILogger::log", "VEngine::shape"]
    source = f"""{THEIRS}
        #include <cstdio>
        using namespace nvinfer1; using namespace apiv;
        template <class T> void show(T it) {{ printf("%ld ", *(long *)&it & ~1L); }}
        int main() {{ {"".join(f"show(&{it});" for it in methods)} }}
    """
    program = tmp_path / "slots"
    subprocess.run(["c++", "-xc++", "-", "-o", program], input=source, text=True, check=True)
    records = cpp_declarations.read([tmp_path / "NvInfer.h"], ()).records
    pairs = (it.split("::") for it in methods)
    offsets = [records[f"{kind}_vtable"].members[method].offset for kind, method in pairs]
    assert offsets == list(map(int, subprocess.check_output(program).split()))


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("#ifdef", "#ifndef", "offset of VEngine_vtable.shape: ours is 32, the maker's is 40"),
        ("Dims64 const &", "Dims64", "type of VEngine_vtable.shape"),
        ("{ kFAST = 1", "{ kFAST = 2", "constant Mode_kFAST"),
        ("Mode : int", "Mode : long", "size of enum Mode"),
        ("public: int nbDims", "public: long nbDims", "type of Dims64.nbDims"),
        ("~ILogger() override;", "virtual void more();", "size of struct ILogger_vtable"),
        ("apiv::VEngine *mImpl", "int first; apiv::VEngine *mImpl", "struct VEngine_vtable"),
        ('extern "C" ', "", "function getInferLibVersion"),
    ],
)
def test_a_difference_is_caught(old, new, report, tmp_path, capsys):
    assert check(tmp_path, old, new) == 1
    assert report in capsys.readouterr().out


def test_the_layout_that_is_checked_is_the_releases_own(tmp_path, capsys):
    moved = "\n#if TENSORRT_RELEASE == 1100\nvoid *unused3;\n#endif\nvoid *unused[2];"
    assert check(tmp_path, "void *unused[2];", moved) == 1
    assert "VEngine_vtable.load: ours is 24" in capsys.readouterr().out


def test_a_release_that_devmem_refuses_is_not_a_pass(tmp_path, capsys):
    assert check(tmp_path, "MINOR 1", "MINOR 99") == 2
    assert "TensorRT 11.99" in capsys.readouterr().err
