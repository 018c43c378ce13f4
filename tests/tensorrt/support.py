import numpy as np

from devmem import Buffer, MemoryType, tensorrt


def on_gpu(values, dtype="float32", **options):
    return Buffer.from_array(np.asarray(values, dtype), MemoryType.GPU, **options)


def rows(count, start=0):
    return np.arange(start, start + 4 * count, dtype=np.float32).reshape(count, 4) + 0.25


def bind_chain(context, value=0):
    x, y = on_gpu([value]), on_gpu([-1])
    context.set_tensor_address("tensor_0", x)
    context.set_tensor_address("tensor_4", y)
    return x, y


def bind_pair(context, count, room=None):
    buffers = {
        "a": on_gpu(rows(room or count)),
        "b": on_gpu(rows(room or count)),
        "total": Buffer.alloc((room or count, 4), "float32", MemoryType.GPU),
        "whole": Buffer.alloc((room or count, 4), "int32", MemoryType.GPU),
    }
    for name in "ab":
        context.set_input_shape(name, (count, 4))
    for name, buffer in buffers.items():
        context.set_tensor_address(name, buffer)
    return buffers


class Hook(tensorrt.Logger):
    """Calls `action` once, from inside the double's next enqueueV3."""

    action = None

    def log(self, severity, msg):
        if msg == "enqueueing" and self.action:
            action, self.action = self.action, None
            action()
