"""Builds a 4-bit language model with onnxruntime-genai, and has it continue a list."""

import subprocess
import sys

import onnxruntime_genai as genai
from common import digest

builder = sys.executable, "-m", "onnxruntime_genai.models.builder"
options = "--output=built", "--precision=int4", "--execution_provider=cpu"
subprocess.run([*builder, "--input", sys.argv[1], *options], check=True, stdout=sys.stderr)

model = genai.Model("built")
tokenizer = genai.Tokenizer(model)
parameters = genai.GeneratorParams(model)
parameters.set_search_options(do_sample=False, max_length=16)
generator = genai.Generator(model, parameters)
generator.append_tokens(tokenizer.encode("Monday, Tuesday, Wednesday,"))
logits = digest(generator.get_logits())
while not generator.is_done():
    generator.generate_next_token()
print(tokenizer.decode(generator.get_sequence(0)))
print(logits)
