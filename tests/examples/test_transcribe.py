import re
import subprocess

import numpy as np
import onnxruntime
import pytest

from benchmarks.generation import ByRun
from examples import transcribe as example
from real_models import T5, WHISPER

SENTENCE = re.search('--say "(.*)"', example.__doc__)[1]


def words(text):
    return re.findall(r"\w+", text.lower())


def write(path, samples, *options):
    source = "-f", "f32le", "-ar", str(example.RATE), "-i", "-"
    command = ["ffmpeg", "-v", "error", *source, *options, f"file:{path}"]
    subprocess.run(command, input=np.float32(samples).tobytes(), check=True)
    return path


@pytest.mark.parametrize("beams", [1, 4])
def test_it_transcribes_what_it_says(main, beams):
    assert words(main(WHISPER, "--say", SENTENCE, f"--beams={beams}")) == words(SENTENCE)


@pytest.mark.parametrize("name", ["a: b.wav", "a.flac", "a.mp3"])
def test_it_transcribes_a_file_in_stereo_at_another_rate(main, tmp_path, name):
    path = write(tmp_path / name, example.say(SENTENCE), "-ac", "2", "-ar", "44100")
    assert words(main(WHISPER, path)) == words(SENTENCE)


def test_long_audio_is_taken_in_parts_and_silence_prints_nothing(main, tmp_path):
    samples = np.concatenate([np.zeros(example.CLIP), example.say(SENTENCE)])
    (line,) = main(WHISPER, write(tmp_path / "a.wav", samples)).splitlines()
    assert words(line) == words(SENTENCE)


@pytest.mark.official
def test_each_token_is_the_official_packages():
    whisper = example.Whisper(WHISPER)
    encoded = whisper.encode(example.say(SENTENCE))
    official = ByRun(onnxruntime.InferenceSession(WHISPER / "decoder_model_merged.onnx"))
    with whisper.decoder.stepper() as stepper:
        assert whisper.search(stepper, encoded, 4) == whisper.search(official, encoded, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([WHISPER, "missing.wav"], "No such file"),
        ([WHISPER, WHISPER / "config.json"], "ffmpeg says"),
        ([WHISPER], "is required"),
        ([WHISPER, "--say=Hello", "--beams=0"], "invalid choice"),
        (["missing", "--say=Hello"], "optimum-cli should write"),
        ([T5, "--say=Hello"], "as Whisper"),
    ],
)
def test_bad_arguments_are_explained(main, capsys, arguments, message):
    with pytest.raises(SystemExit):
        main(*arguments)
    assert message in capsys.readouterr().err
