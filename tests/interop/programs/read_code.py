"""Reads a short code with ddddocr."""

from common import digest, picture_of
from ddddocr import DdddOcr

reader, picture = DdddOcr(show_ad=False), picture_of("47295", (130, 60))
print(reader.classification(picture))
print(digest(reader.classification(picture, probability=True)["probabilities"]))
