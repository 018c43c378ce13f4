"""Streams a small language model's answer, while a stepper carries its key-value cache.

python examples/export_decoder.py smollm2  # once
python examples/generate_text.py smollm2 "What is the capital of France?"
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
    # Each layer's keys and values come out as "present", and go back in as "past".
    pasts = [it for it in session.get_inputs() if it.name.startswith("past_key_values")]
    carry = {it.name.replace("past_key_values", "present"): it.name for it in pasts}
    empty = {it.name: np.zeros((1, 3, 0, 64), np.float32) for it in pasts}  # 3 heads, no tokens

    with session.stepper(carry=carry, initial=empty) as stepper:
        length = 0
        while True:  # the first step takes the whole prompt, and each later one a single token
            start, length = length, length + len(tokens)
            (logits,) = stepper.step(
                {
                    "input_ids": [tokens],
                    "position_ids": np.arange(start, length, dtype=np.int64)[None],
                    "attention_mask": np.ones((1, length), np.int64),
                }
            )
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
