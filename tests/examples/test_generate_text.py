import itertools

import numpy as np
import onnxruntime
import pytest

from devmem import ort
from examples import generate_text as example
from real_models import SMOLLM2, SMOLLM2_GROUPED
from tests.support import ROOT

MODEL = SMOLLM2 / "model.onnx"


def official_tokens(tokens):
    session, length = onnxruntime.InferenceSession(MODEL), 0
    pasts = [it.name for it in session.get_inputs() if it.name.startswith("past")]
    cache = [np.zeros((1, 3, 0, 64), np.float32)] * len(pasts)
    while True:
        feed = dict(zip(pasts, cache), input_ids=np.array([tokens], np.int64))
        feed["position_ids"] = np.array([range(length, length + len(tokens))], np.int64)
        length += len(tokens)
        feed["attention_mask"] = np.ones((1, length), np.int64)
        logits, *cache = session.run(None, feed)
        tokens = [logits[0, -1].argmax()]
        yield tokens[0]


@pytest.mark.official
def test_each_token_is_the_official_packages():
    question = example.CHAT.format("Write a long story about a lighthouse.")
    prompt = example.load_tokenizer(SMOLLM2).encode(question).ids
    expected = list(itertools.islice(official_tokens(prompt), 40))
    with ort.InferenceSession(MODEL) as session:
        assert list(itertools.islice(example.generate(session, prompt), 40)) == expected


@pytest.mark.parametrize("folder", [SMOLLM2, SMOLLM2_GROUPED["fp32"]])
def test_it_answers_a_question_and_stops(main, folder):
    answer = main(folder, "What is the capital of France?")
    assert "Paris" in answer
    assert example.load_tokenizer(SMOLLM2).token_to_id("<|im_end|>") == example.END_OF_TURN


def test_a_character_of_several_tokens_is_printed_whole():
    tokenizer, text = example.load_tokenizer(SMOLLM2), "A café, 灯台 and 🦉."
    assert "".join(example.decode(tokenizer, iter(tokenizer.encode(text).ids))) == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing", "Why?"], "export_decoder.py should write"),
        ([SMOLLM2, "\udcff"], "invalid utf8"),
        ([SMOLLM2, "Why?", "--tokens=-1"], "at least 1"),
        ([SMOLLM2, "Why? " * 9000], "at most 8192"),
    ],
)
def test_bad_arguments_are_explained(main, capsys, arguments, message):
    with pytest.raises(SystemExit):
        main(*arguments)
    assert message in capsys.readouterr().err


def test_another_model_is_refused(main, capsys, tmp_path):
    (tmp_path / "tokenizer.json").symlink_to(SMOLLM2 / "tokenizer.json")
    (tmp_path / "model.onnx").symlink_to(ROOT / "examples" / "double.onnx")
    with pytest.raises(SystemExit):
        main(tmp_path, "Why?")
    assert "as SmolLM2" in capsys.readouterr().err
