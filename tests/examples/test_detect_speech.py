import wave

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from devmem import ort
from examples import detect_speech as example
from real_models import SILERO_VAD
from tests.support import ROOT

RATE = 16000


def babble():
    """A second of vowels: the harmonics of a gliding pitch, shaped by three resonances."""
    time = np.arange(RATE) / RATE

    def wobble(middle, depth, hertz):
        return middle + depth * np.sin(2 * np.pi * hertz * time)

    pitch, harmonic = wobble(120, 25, 1.3), np.arange(1, 32)[:, None]
    resonances = wobble(550, 220, 3.1), wobble(1500, 600, 2.3), 2600
    gain = sum(1 / (1 + ((harmonic * pitch - it) / 90) ** 2) for it in resonances) / harmonic
    sound = (gain * np.sin(harmonic * 2 * np.pi * np.cumsum(pitch) / RATE)).sum(axis=0)
    sound *= 0.6 - 0.4 * np.cos(2 * np.pi * 4 * time)
    return sound / abs(sound).max() * 16000


SAMPLES = np.concatenate([np.zeros(RATE), babble()] * 2).astype(np.int16)


def write(path, samples=SAMPLES, channels=1, width=2, rate=RATE):
    with wave.open(str(path), "wb") as audio:
        audio.setparams((channels, width, rate, 0, "NONE", ""))
        audio.writeframes(samples.tobytes())
    return str(path)


@pytest.fixture
def main(main):
    return lambda wav, model=SILERO_VAD: main(model, wav)


@pytest.mark.official
def test_each_probability_is_the_official_packages(tmp_path):
    official, expected = onnxruntime.InferenceSession(SILERO_VAD), []
    sound = np.concatenate([np.zeros(64), SAMPLES / 32768]).astype(np.float32)
    feed = {"state": np.zeros((2, 1, 128), np.float32), "sr": np.array(RATE, np.int64)}
    for start in range(0, len(SAMPLES), 512):
        feed["input"] = sound[None, start : start + 576]
        probability, feed["state"] = official.run(None, feed)
        expected.append(probability.item())

    with wave.open(write(tmp_path / "a.wav")) as audio, ort.InferenceSession(SILERO_VAD) as session:
        assert list(example.scores(session, audio)) == expected


def test_it_prints_each_stretch_of_speech_and_one_that_the_file_ends_in(main, tmp_path):
    lines = [line.split() for line in main(write(tmp_path / "a.wav")).splitlines()]
    times = [(float(words[0]), float(words[3])) for words in lines]
    np.testing.assert_allclose(times, [(1, 2), (3, 4)], atol=0.2)


@pytest.mark.parametrize("count", [0, 100, RATE])
def test_silence_prints_nothing(main, tmp_path, count):
    assert main(write(tmp_path / "a.wav", SAMPLES[:count])) == ""


@pytest.mark.parametrize("form", [{"channels": 2}, {"width": 1}, {"rate": 44100}, b"", b"ID3" * 9])
def test_other_audio_is_refused_with_a_way_to_convert_it(main, tmp_path, capsys, form):
    path = tmp_path / "a.wav"
    path.write_bytes(form) if isinstance(form, bytes) else write(path, **form)
    with pytest.raises(SystemExit):
        main(path)
    assert "To convert it" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wav", "model", "message"),
    [
        ("missing.wav", SILERO_VAD, "missing.wav"),
        ("a.wav", "missing.onnx", "no model file"),
        ("a.wav", ROOT / "examples" / "double.onnx", "as Silero VAD"),
    ],
)
def test_a_missing_file_or_another_model_is_named(main, tmp_path, capsys, wav, model, message):
    write(tmp_path / "a.wav")
    with pytest.raises(SystemExit):
        main(tmp_path / wav, model)
    assert message in capsys.readouterr().err


@ort.operator("", "Conv", inputs=["float64", "float64", "float64?"], outputs=["float64"])
def conv(x, weight, bias=None, *, dilations, group, kernel_shape, pads, strides):
    assert (dilations, group) == ((1,), 1)
    windows = sliding_window_view(np.pad(x, [(0, 0), (0, 0), pads]), kernel_shape, axis=2)
    y = np.einsum("nclk,ock->nol", windows[:, :, :: strides[0]], weight)
    return y if bias is None else y + bias[:, None]


def in_float64(model):
    stored = (it.t for node in model.graph.node for it in node.attribute)
    for tensor in (*model.graph.initializer, *stored):
        if tensor.data_type == onnx.TensorProto.FLOAT:
            values = onnx.numpy_helper.to_array(tensor).astype(np.float64)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
    for it in (it for node in model.graph.node for it in node.attribute):
        if (it.name, it.i) == ("to", onnx.TensorProto.FLOAT):
            it.i = onnx.TensorProto.DOUBLE
    for kind in (it.type.tensor_type for it in (*model.graph.input, *model.graph.output)):
        if kind.elem_type == onnx.TensorProto.FLOAT:
            kind.elem_type = onnx.TensorProto.DOUBLE
    del model.graph.value_info[:]
    return model.SerializeToString()


def test_the_model_runs_in_float64_with_a_convolution_in_python():
    path = SILERO_VAD.with_name("silero_vad_16k_op15.onnx")
    wide, options = in_float64(onnx.load(path)), ort.SessionOptions()
    with pytest.raises(ort.NotImplemented, match="Conv"):
        ort.InferenceSession(wide)
    options.add_operators(conv)

    def probabilities(session, dtype):
        feed = {"state": np.zeros((2, 1, 128), dtype), "sr": np.array(RATE, np.int64)}
        for start in range(0, 2 * RATE - 576, 512):
            feed["input"] = (SAMPLES[None, start : start + 576] / 32768).astype(dtype)
            probability, feed["state"] = session.run(None, feed)
            yield probability.item()

    with ort.InferenceSession(path) as narrow, ort.InferenceSession(wide, options) as session:
        expected = list(probabilities(narrow, np.float32))
        assert list(probabilities(session, np.float64)) == pytest.approx(expected, abs=1e-4)
    assert (min(expected) < 0.1, max(expected) > 0.9) == (True, True)
