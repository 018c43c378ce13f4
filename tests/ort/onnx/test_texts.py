"""A NUL in a model's metadata or names, at which the C API would stop."""

import os

import onnx
import pytest

import tiny_models
from devmem import ort

ENTRIES = {"alphabet": "\0é", "k\0one": "1", "k\0two": "2", "plain": "", "": "no key"}


def with_nuls():
    model = onnx.load_from_string(tiny_models.double())
    model.producer_name, model.domain, model.doc_string = "p\0p", "d\0d", "\0"
    model.graph.name, model.graph.doc_string, model.model_version = "g\0g", "about\0it", 7
    onnx.helper.set_model_props(model, ENTRIES)
    return model.SerializeToString()


@pytest.mark.parametrize("form", ["bytes", "file", "cached"])
def test_metadata_is_whole_even_once_the_model_has_gone(form, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(with_nuls())
    source = with_nuls() if form == "bytes" else path
    with ort.InferenceSession(source, cache=form == "cached" and tmp_path) as session:
        session.release_model_bytes()
        os.remove(path)
        session.get_modelmeta().custom_metadata_map.clear()
        assert session.get_modelmeta() == ("p\0p", "g\0g", "d\0d", "\0", "about\0it", 7, ENTRIES)


@pytest.mark.official
def test_the_ort_format_gives_all_that_it_has(load, tmp_path):
    import onnxruntime

    options = ort.SessionOptions()
    options.optimized_model_filepath = path = str(tmp_path / "model.ort")
    load(with_nuls(), options)
    with ort.InferenceSession(path) as session:
        ours, theirs = session.get_modelmeta(), onnxruntime.InferenceSession(path).get_modelmeta()
    assert ours[:5] == ("p\0p", theirs.graph_name, "d\0d", "\0", "about\0it")
    assert ours.custom_metadata_map == theirs.custom_metadata_map  # which were cut as it was saved


@pytest.mark.parametrize("saved_as", [None, pytest.param("model.ort", marks=pytest.mark.official)])
def test_an_output_whose_name_would_be_cut_to_anothers_is_refused(saved_as, tmp_path):
    graph = "g (float x) => (float y, float z) { y = Neg(x) z = Abs(x) }"
    model = onnx.load_from_string(tiny_models.build(graph))
    model.graph.output[1].name = model.graph.node[1].output[0] = "y\0z"
    source = model.SerializeToString()
    if saved_as:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = str(tmp_path / saved_as)
        onnxruntime.InferenceSession(source, options)
        source = tmp_path / saved_as
    with pytest.raises(ort.InvalidGraph, match=r"NUL in a tensor's name: 'y\\x00z'"):
        ort.InferenceSession(source)
