"""Runs InsightFace's detection and recognition, on seeded models of their signatures."""

import pickle
from pathlib import Path

from common import digest, save_seeded
from insightface.app import FaceAnalysis
from skimage.data import astronaut

# At each of three strides, the detector has two anchors, each with a score, a box and five points.
outputs, nodes, shapes = [], [], {}
for kind, width in {"score": 1, "box": 4, "points": 10}.items():
    for stride in (8, 16, 32):
        name = f"{kind}{stride}"
        outputs.append(f"float[?, {width}] {name}")
        shapes[f"{name}_weights"] = 2 * width, 3, 1, 1
        nodes.append(f"""
            {name}_map = Conv <strides = [{stride}, {stride}]> (image, {name}_weights)
            {name}_last = Transpose <perm = [0, 2, 3, 1]> ({name}_map)
            {name}_shape = Constant <value_ints = [-1, {width}]> ()
            {name}_rows = Reshape ({name}_last, {name}_shape)
            {name} = Sigmoid ({name}_rows)
        """)
Path("pack").mkdir()
detector = f"detect (float[1, 3, ?, ?] image) => ({', '.join(outputs)}) {{ {''.join(nodes)} }}"
save_seeded("pack/detect.onnx", detector, **shapes)
recognizer = """
    recognize (float[N, 3, 112, 112] face) => (float[N, 512] embedding) {
        features = Conv <strides = [16, 16]> (face, filters)
        flat = Flatten (features)
        embedding = MatMul (flat, weights)
    }
"""
save_seeded("pack/recognize.onnx", recognizer, filters=(4, 3, 16, 16), weights=(196, 512))

# Most programs that use it ask for CUDA first, whatever the machine has.
analysis = FaceAnalysis("pack", providers=["CUDAExecutionProvider", "CPUExecutionProvider"])
analysis.prepare(ctx_id=-1, det_size=(128, 128))
faces = analysis.get(astronaut(), max_num=3)
print(digest([it.bbox for it in faces]), digest([it.embedding for it in faces]))

copy = pickle.loads(pickle.dumps(analysis.models["recognition"]))
assert (copy.get(astronaut(), faces[0]) == faces[0].embedding).all()
