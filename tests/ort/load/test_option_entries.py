"""Config entries that stand for an attribute of SessionOptions."""

import pickle

import pytest

from devmem import ort

ENTRIES = [
    ("intra_op_num_threads", "3", {"intra_op_num_threads": 3}),
    ("inter_op_num_threads", "2", {"inter_op_num_threads": 2}),
    ("enable_cpu_mem_arena", "0", {"enable_cpu_mem_arena": False}),
    ("enable_mem_pattern", "0", {"enable_mem_pattern": False}),
    ("log_id", "mine", {"logid": "mine"}),
    ("log_severity_level", "3", {"log_severity_level": 3}),
    ("log_verbosity_level", "1", {"log_verbosity_level": 1}),
    ("enable_profiling", "run", {"enable_profiling": True, "profile_file_prefix": "run"}),
    ("enable_profiling", "", {"enable_profiling": False}),
    ("graph_optimization_level", "enable_basic", {"graph_optimization_level": 1}),
    ("optimized_model_filepath", "saved.onnx", {"optimized_model_filepath": "saved.onnx"}),
    ("execution_mode", "ORT_PARALLEL", {"execution_mode": ort.ExecutionMode.ORT_PARALLEL}),
    ("use_per_session_threads", "0", {"use_per_session_threads": False}),
    ("use_deterministic_compute", "1", {"use_deterministic_compute": True}),
]


@pytest.mark.parametrize(("key", "value", "attributes"), ENTRIES)
def test_it_sets_the_attribute_and_can_be_read_back(key, value, attributes):
    options = ort.SessionOptions()
    options.add_session_config_entry(f"session.{key}", value)
    assert {name: getattr(options, name) for name in attributes} == attributes
    assert options.get_session_config_entry(f"session.{key}") == value


@pytest.mark.parametrize("key", ["intra_op_num_threads", "execution_mode", "enable_mem_pattern"])
def test_a_bad_value_is_refused_and_changes_nothing(key):
    options = ort.SessionOptions()
    with pytest.raises(ort.InvalidArgument, match=f"session.{key} is"):
        options.add_session_config_entry(f"session.{key}", "many")
    assert pickle.dumps(options) == pickle.dumps(ort.SessionOptions())


def test_an_attribute_that_is_set_later_wins_also_in_a_pickle(load, tmp_path):
    options = ort.SessionOptions()
    options.add_session_config_entry("session.optimized_model_filepath", str(tmp_path / "saved"))
    options.optimized_model_filepath = ""
    load("g (float x) => (float y) { y = Neg(x) }", pickle.loads(pickle.dumps(options)))
    assert not list(tmp_path.iterdir())
