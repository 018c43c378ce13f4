"""Removes a background with rembg, on a seeded model of U2-Net's signature."""

from pathlib import Path

from common import digest, save_seeded
from rembg import new_session, remove
from skimage.data import astronaut

path = Path.home() / ".u2net" / "seeded.onnx"
path.parent.mkdir()
graph = """
    salience (float[1, 3, 320, 320] image) => (float[1, 1, 320, 320] mask) {
        features = Conv <pads = [1, 1, 1, 1]> (image, filters)
        mask = Sigmoid (features)
    }
"""
save_seeded(path, graph, filters=(1, 3, 3, 3))
cut = remove(astronaut(), session=new_session("u2net_custom", model_path=str(path)))
print("alpha from", cut[..., 3].min(), "to", cut[..., 3].max(), digest(cut))
