"""Has Magika name the types of some contents."""

import json
from pathlib import Path

from common import PASSAGES, digest
from magika import Magika

contents = Path(json.__file__).read_bytes(), json.dumps({it: [1, 2] for it in PASSAGES}).encode()
results = list(map(Magika().identify_bytes, contents))
print(*(it.output.label for it in results))
print(digest([it.score for it in results]))
