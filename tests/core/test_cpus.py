"""The limit, on made-up machines: 8 CPUs, which are 4 cores unless a test says otherwise."""

import os
import sys

import pytest

from devmem import RangeError
from devmem._core import cpus


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")

    def machine(mask=range(8), groups="", mounts=(), files=()):
        point = str(tmp_path / "c g").replace("\\", r"\134").replace(" ", r"\040")
        lines = [
            f"1 2 0:3 {root} {point}/{name} rw shared:9 - {kind}" for root, name, kind in mounts
        ]
        write("self/mountinfo", "\n".join(["1 2 0:3 / / rw - ext4 /dev/a rw,cpu", *lines]))
        write("self/cgroup", groups)
        for name, text in dict(files).items():
            write(f"c g/{name}", text)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(mask), raising=False)
        return cpus.default_threads()

    write("cpu/online", "0-5,6,7")
    for cpu in range(8):
        write(f"cpu/cpu{cpu}/topology/thread_siblings_list", f"{cpu % 4},{cpu % 4 + 4}")
    monkeypatch.setattr(cpus, "PROC", str(tmp_path / "self"))
    monkeypatch.setattr(cpus, "CPUS", str(tmp_path / "cpu"))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.delenv(cpus.VARIABLE, raising=False)
    return machine


def v2(path, limits, root="/"):
    return {
        "groups": f"0::{path}",
        "mounts": [(root, "v2", "cgroup2 cgroup2 rw")],
        "files": {f"v2{folder}/cpu.max": text for folder, text in limits.items()},
    }


def v1(path, quotas, root="/"):
    return {
        "groups": f"5:cpuset:/other\n4:cpu,cpuacct:{path}\n0::/",
        "mounts": [
            ("/", "cpuset", "cgroup cgroup rw,cpuset"),
            (root, "cpu", "cgroup cgroup rw,cpu,cpuacct"),
            ("/", "unified", "cgroup2 cgroup2 rw"),
        ],
        "files": {
            f"cpu{folder}/cpu.cfs_{name}_us": value
            for folder, quota in quotas.items()
            for name, value in (("quota", quota), ("period", 50000))
        },
    }


@pytest.mark.parametrize(
    "setup",
    [
        {},
        v2("/a", {"/a": "max 100000"}),
        v2("/a", {"/a": "400000 100000"}),
        v2("/a", {"/b": "100000 100000", "/a/below": "100000 100000"}),
        v2("/../a", {"": "100000 100000"}),
        v2("/a", {"/a": "100000 0", "": "garbled"}),
        v1("/a", {"": -1, "/a": -1}),
    ],
)
def test_with_no_limit_in_force_the_library_chooses(machine, setup):
    assert machine(**setup) == cpus.NO_LIMIT


@pytest.mark.parametrize(
    ("setup", "threads", "quota"),
    [
        (v2("/", {"": "200000 100000"}), 2, "2"),
        (v2("/a:b/c", {"/a:b/c": "max 100000", "/a:b": "250000 100000"}), 2, "2.5"),
        (v2("/a/b", {"/a/b": "300000 100000", "/a": "10000 100000"}), 1, "0.1"),
        (v1("/a/b", {"": -1, "/a/b": 150000}), 3, "3"),
        (v1("/docker/1", {"": 50000}, root="/docker/1"), 1, "1"),
        (v1("/docker/1/job", {"": -1, "/job": 100000}, root="/docker/1"), 2, "2"),
        ({**v2("/", {"": "200000 100000"}), "mask": [0, 1, 2]}, 2, "2"),
    ],
)
def test_the_tightest_quota_is_rounded_down(machine, setup, threads, quota):
    if os.name == "nt" and ":" in setup["groups"][3:] and setup["groups"].startswith("0"):
        pytest.skip("the platform lacks colons in the names of files")
    assert machine(**setup) == (threads, f"the cgroup's quota of {quota} CPU")


@pytest.mark.parametrize(("mask", "cores"), [([5], 1), ([0, 4], 1), ([0, 1], 2), (range(7), 4)])
def test_a_mask_gives_a_thread_for_each_of_its_physical_cores(machine, mask, cores):
    found = machine(mask, **v2("/", {"": "400000 100000"}))
    assert found == (cores, f"the affinity mask, with {len(mask)} of 8 CPUs")


def test_with_no_sys_each_cpu_counts_as_a_core(machine, monkeypatch):
    monkeypatch.setattr(cpus, "CPUS", "/absent")
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    assert machine([0, 4]).threads == 2


@pytest.mark.parametrize(("text", "threads"), [("3", 3), (" 16\r", 16), ("0", 0), ("", 1)])
def test_the_variable_outranks_the_machine(machine, monkeypatch, text, threads):
    monkeypatch.setenv(cpus.VARIABLE, text)
    assert machine([0]).threads == threads
    assert cpus.machine_limit().threads == 1


@pytest.mark.parametrize(
    "text", ["-1", "two", "1.5", "1025", "²", "9" * 5000], ids=lambda it: it[:5]
)
def test_a_bad_variable_is_named(machine, monkeypatch, text):
    monkeypatch.setenv(cpus.VARIABLE, text)
    with pytest.raises(RangeError, match="DEVMEM_NUM_THREADS must be a whole number up to 1024"):
        machine()
