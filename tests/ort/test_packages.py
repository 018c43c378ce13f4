"""Model packages. plugin.c gives -10x for Neg, and the CPU -x."""

import gc
import json
import pickle

import pytest

from devmem import ClosedError, DataTypeError, ort
from tests.ort.test_ep_context import failure, three
from tests.ort.test_plugin import MODEL, NAME, devmem_alone, on, y_of
from tests.support import run_python

pytestmark = [pytest.mark.since(31), pytest.mark.uses("C compiler")]
CPU = "CPUExecutionProvider"


@pytest.fixture
def root(tmp_path):
    def variant(name, provider, **settings):
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.onnx").write_bytes(MODEL)
        about = {"ort": {"model_file": "model.onnx", **settings}}
        return {name: {"variant_directory": name, "executor_info": about, **provider}}

    recorded = {"session.record_ep_graph_assignment_info": "1"}
    both = variant("cpu", {"ep": CPU}, session_options=recorded) | variant("npu", {"ep": NAME})
    components = {"both": {"variants": both}, "neither": {"variants": variant("plain", {})}}
    manifest = {"schema_version": "1.0", "components": components}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    return tmp_path


def select(rt, root, options=None):
    options = rt.ModelPackageOptions(options or rt.SessionOptions())
    return rt.ModelPackageContext(str(root)).select_component("both", options)


def test_a_context_tells_what_a_package_has(rt, root):
    context = rt.ModelPackageContext(str(root))
    assert context.get_schema_version() == 1
    assert (context.get_component_count(), context.get_component_names()) == (
        2,
        ["both", "neither"],
    )
    assert (context.get_variant_count("both"), context.get_variant_names("both")) == (
        2,
        ["cpu", "npu"],
    )
    assert context.get_variant_ep_name("both", "npu") == NAME
    assert context.get_variant_ep_name("neither", "plain") is None
    assert context.resolve_string_ref("absent") == str(root / "absent")
    found = context.resolve_string_ref("model.onnx", str(root / "cpu"), must_exist=True)
    assert found == str(root / "cpu" / "model.onnx")


def test_what_a_package_lacks_is_a_runtime_error(rt, root):
    context, options = (
        rt.ModelPackageContext(str(root)),
        rt.ModelPackageOptions(rt.SessionOptions()),
    )
    for message, function, *arguments in [
        ("Failed to open", rt.ModelPackageContext, str(root / "cpu")),
        ("not found", context.get_variant_names, "absent"),
        ("not found", context.get_variant_ep_name, "both", "absent"),
        ("does not exist", context.resolve_string_ref, "absent", None, True),
        ("not found", context.select_component, "absent", options),
        ("No suitable", context.select_component, "neither", options),
    ]:
        with pytest.raises(RuntimeError, match=message):
            function(*arguments)


def test_a_session_outlives_its_package_and_has_its_options_unless_it_is_given_others(rt, root):
    component = select(rt, root)
    assert component.get_selected_variant_name() == "cpu"
    assert component.get_selected_variant_folder_path() == str(root / "cpu")
    own, given = component.create_session(), component.create_session(rt.SessionOptions())
    del component
    gc.collect()
    assert isinstance(own, rt.InferenceSession)
    assert (own.get_providers(), y_of(own), y_of(given)) == ([CPU], [-1, -2], [-1, -2])
    assert [it.ep_name for it in own.get_provider_graph_assignment_info()][:1] == [CPU]
    with pytest.raises(Exception, match="record_ep_graph_assignment_info"):
        given.get_provider_graph_assignment_info()
    with pytest.raises(NotImplementedError, match="model package"):
        own.set_providers([CPU])
    with pytest.raises(TypeError):
        pickle.dumps(own)


@pytest.mark.parametrize("by_policy", [False, True])
def test_the_provider_chooses_the_variant_and_then_runs_it(rt, plugin, root, by_policy):
    options, on_cpu = rt.SessionOptions() if by_policy else on(rt, plugin), rt.SessionOptions()
    if by_policy:
        options.set_provider_selection_policy_delegate(lambda *_: [plugin])
    component = select(rt, root, options)
    assert component.get_selected_variant_name() == "npu"
    for given in (None, rt.SessionOptions(), options, on(rt, plugin)):
        session = component.create_session(given)
        assert (session.get_providers(), y_of(session)) == ([NAME, CPU], [-10, -20])
    on_cpu.add_provider(CPU, {})
    with pytest.raises(failure(rt, "EPFail"), match=NAME):
        component.create_session(on_cpu)


def test_a_sessions_own_providers_and_read_function_are_used(rt, plugin, root):
    options = on(rt, plugin)
    options.set_ep_context_data_read_func(three, 4)
    session = select(rt, root).create_session(options)
    assert (session.get_providers(), y_of(session)) == ([NAME, CPU], [-3, -6])


@devmem_alone
def test_a_component_keeps_its_plugin_loaded(rt, plugin_path, root):
    ort.register_execution_provider_library("kept", plugin_path)
    options = ort.SessionOptions()
    options.add_provider(NAME, {})
    component = select(rt, root, options)
    ort.unregister_execution_provider_library("kept")
    session = component.create_session()
    component.close()
    assert y_of(session) == [-10, -20]


def test_wrong_and_closed_objects_are_refused(root):
    with ort.ModelPackageContext(root) as context:
        with pytest.raises(DataTypeError):
            ort.ModelPackageOptions(None)
        with pytest.raises(DataTypeError):
            context.select_component("both", ort.SessionOptions())
        with pytest.raises(DataTypeError):
            select(ort, root).create_session({})
    with pytest.raises(ClosedError):
        context.get_component_names()


def test_a_forked_child_can_use_the_context_and_a_session_whose_options_are_known(root):
    source = """
        import os, sys
        from devmem import ForkError, ort

        def select():
            return context.select_component("both", ort.ModelPackageOptions(ort.SessionOptions()))

        context, feed = ort.ModelPackageContext(sys.argv[1]), {"x": [1, 2], "c": [1, 2]}
        own, given = select().create_session(), select().create_session(ort.SessionOptions())
        if not os.fork():
            for session in (given, select().create_session(), own):
                try:
                    print(session.run(["y"], feed)[0].tolist())
                except ForkError as error:
                    print("model package" in str(error))
            sys.exit()
        print(os.wait()[1])
    """
    printed = run_python(source, root, env={"PYTHONWARNINGS": "ignore::DeprecationWarning"})
    assert printed.splitlines() == ["[-1.0, -2.0]"] * 2 + ["True", "0"]
