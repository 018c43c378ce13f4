"""Streams a small language model's answer, while a stepper carries its key-value cache.

python examples/export_decoder.py smollm2  # once
python examples/generate_text.py smollm2 "What is the capital of France?"

It also takes the folder that onnxruntime-genai's builder makes of that model. The cache of that
export is updated in place.
"""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from devmem import DevmemError, ort

CHAT = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
END_OF_TURN = 2  # the token <|im_end|>
CONTEXT = 8192  # the most tokens that the model was trained on


def generate(session: ort.InferenceSession, tokens: list[int]) -> Iterator[int]:
    """Yields the likeliest token to follow, again and again, until the model ends its turn."""
    takes_positions = any(it.name == "position_ids" for it in session.get_inputs())
    with session.stepper(capacity=CONTEXT) as stepper:
        length = 0
        while True:  # the first step takes the whole prompt, and each later one a single token
            start, length = length, length + len(tokens)
            feed = {"input_ids": [tokens], "attention_mask": np.ones((1, length), np.int64)}
            if takes_positions:
                feed["position_ids"] = np.arange(start, length, dtype=np.int64)[None]
            (logits,) = stepper.step(feed)
            token = int(logits[0, -1].argmax())
            if token == END_OF_TURN:
                return
            yield token
            tokens = [token]


def decode(tokenizer: Any, tokens: Iterator[int]) -> Iterator[str]:
    """Yields text as soon as it is whole, since one character can take several tokens."""
    pending = []
    for token in tokens:
        pending.append(token)
        text = tokenizer.decode(pending)
        if not text.endswith("\N{REPLACEMENT CHARACTER}"):
            yield text
            pending.clear()


def load_tokenizer(folder: Path) -> Any:
    tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1.0


def utf8(argument: str) -> str:
    return argument.encode().decode()  # which raises ValueError if the shell gave other bytes


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="what export_decoder.py wrote")
    parser.add_argument("question", type=utf8)
    parser.add_argument("--tokens", type=int, default=200, help="the most to generate (200)")
    args = parser.parse_args()
    try:
        tokenizer = load_tokenizer(args.folder)
        session = ort.InferenceSession(args.folder / "model.onnx")
    except Exception as error:  # tokenizers raises nothing narrower
        parser.error(f"cannot load {args.folder}, which export_decoder.py should write: {error}")

    prompt = tokenizer.encode(CHAT.format(args.question)).ids
    if not 0 < args.tokens <= CONTEXT - len(prompt):
        parser.error(
            f"--tokens must be at least 1, and with the question's {len(prompt)} at most {CONTEXT}"
        )
    try:
        for text in decode(tokenizer, itertools.islice(generate(session, prompt), args.tokens)):
            print(text, end="", flush=True)
    except DevmemError as error:
        parser.error(f"cannot run {args.folder} as SmolLM2-135M: {error}")
    print()


if __name__ == "__main__":
    main()
