"""Has NudeNet label a portrait of an astronaut."""

from nudenet import NudeDetector
from skimage.data import astronaut

print(NudeDetector().detect(astronaut()[..., ::-1].copy()))
