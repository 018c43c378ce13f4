"""What the programs share. Each prints what it found, and a digest of the numbers behind that."""

import hashlib
import wave

import numpy as np

QUESTION = "Where did the pet sleep?"
PASSAGES = ["Interest rates rose in May.", "The cat dozed on the mat.", "Rust has no collector."]


def digest(array):
    array = np.asarray(array)
    assert np.isfinite(array).all()
    assert array.min() < array.max()
    return f"{array.dtype}{array.shape} {hashlib.sha256(array.tobytes()).hexdigest()}"


def picture_of(text, size):
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).text((12, 8), text, fill="black", font_size=36)
    return picture


def between_silences(path):
    """That recording at 16 kHz, with two seconds of silence on each side."""
    with wave.open(path) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 2**15
        times = np.arange(0, len(samples), file.getframerate() / 16_000)
    return np.pad(np.interp(times, np.arange(len(samples)), samples), 32_000).astype(np.float32)


def save_seeded(path, graph, **shapes):
    """Saves a graph in ONNX's text syntax, with random weights of those names and shapes."""
    import onnx

    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 18]> {graph}')
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = random.normal(size=shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    onnx.save(model, path)
