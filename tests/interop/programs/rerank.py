"""Ranks passages with FlashRank."""

import shutil
import sys
from pathlib import Path

from common import PASSAGES, QUESTION, digest
from flashrank import Ranker, RerankRequest

# It knows models only by name, and downloads none whose folder is there.
NAME = "ms-marco-MiniLM-L-12-v2"
shutil.copytree(sys.argv[1], NAME)
Path(NAME, "model.onnx").rename(Path(NAME, "flashrank-MiniLM-L-12-v2_Q.onnx"))
request = RerankRequest(QUESTION, [{"text": it} for it in PASSAGES])
ranked = Ranker(NAME, cache_dir=".").rerank(request)
print(ranked[0]["text"])
print(digest([it["score"] for it in ranked]))
