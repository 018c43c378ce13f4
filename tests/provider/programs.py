"""Programs in the official package's API. Each is given that package or devmem's, and a GPU.

The double runs no kernels, so the models only copy.
"""

import ctypes

import numpy as np

import tiny_models
from devmem_raw import cudart as raw

COPY = "g (uint8[N] x) => (uint8[N] y) { y = Identity(x) }"
RESHAPE = "g (uint8[N] x, int64[2] shape) => (uint8[A, B] y) { y = Reshape(x, shape) }"
CUDA = "CUDAExecutionProvider"
ONES = np.ones(4, np.uint8)


def new_session(ort, device, graph=COPY, **settings):
    options = ort.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    provider = CUDA, {"device_id": device, **settings}
    return ort.InferenceSession(tiny_models.build(graph), options, providers=[provider])


def no_wait(ort):
    options = ort.RunOptions()
    options.add_run_config_entry("disable_synchronize_execution_providers", "1")
    return options


class Program:
    """`cudart` is the raw library, for the calls that a program would make through CuPy."""

    def __init__(self, ort, cudart, device):
        self.ort, self.cudart, self.device = ort, cudart, device
        self.stream = ctypes.c_void_p()

    def run(self, name):
        """The result of the method `name`, in lists and strings."""
        self.cudart.cudaSetDevice(self.device)
        self.cudart.cudaStreamCreateWithFlags(self.stream, raw.cudaStreamNonBlocking)
        try:
            return [np.asarray(it).tolist() for it in getattr(self, name)()]
        finally:
            self.cudart.cudaStreamDestroy(self.stream)
            self.cudart.cudaSetDevice(0)

    def _upload(self, array):
        return self.ort.OrtValue.ortvalue_from_numpy(array, "cuda", self.device)

    def _bind(self, **settings):
        """Binds the bare addresses of an input of ones, and of an output of zeros."""
        session = new_session(self.ort, self.device, **settings)
        binding, x, y = session.io_binding(), self._upload(ONES), self._upload(0 * ONES)
        binding.bind_input("x", "cuda", self.device, np.uint8, [4], x.data_ptr())
        binding.bind_output("y", "cuda", self.device, np.uint8, [4], y.data_ptr())
        return session, binding, x, y

    def _write_then_run(self, stream, synchronizes, **settings):
        session, binding, x, y = self._bind(**settings)
        self.cudart.cudaMemsetAsync(x.data_ptr(), 7, 4, stream)
        if synchronizes:
            binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        return [y.numpy()]

    def _run_with_no_wait(self, **settings):
        session, binding, _x, y = self._bind(**settings)
        session.run_with_iobinding(binding, no_wait(self.ort))
        binding.synchronize_outputs()
        seen = 0 * ONES
        self.cudart.cudaMemcpy(seen.ctypes.data, y.data_ptr(), 4, raw.cudaMemcpyDeviceToHost)
        return [seen]

    def arrays(self):
        session = new_session(self.ort, self.device)
        results = [session.run(None, {"x": it * ONES})[0][0] for it in range(8)]
        return session.get_providers(), results

    def provider_options(self):
        """They have the defaults, and a session takes them back."""
        first = new_session(self.ort, self.device, gpu_mem_limit=2**30).get_provider_options()[CUDA]
        again = new_session(self.ort, self.device, **first).get_provider_options()[CUDA]
        names = "gpu_mem_limit", "arena_extend_strategy", "enable_cuda_graph"
        is_own = first["device_id"] == str(self.device)
        return [first[it] for it in names], len(first), is_own, first == again

    def values(self):
        session = new_session(self.ort, self.device)
        (y,) = session.run_with_ort_values(["y"], {"x": self._upload(ONES)})
        return y.device_name(), y.numpy()

    def output_left_on_the_gpu(self):
        session = new_session(self.ort, self.device)
        binding = session.io_binding()
        binding.bind_cpu_input("x", ONES)
        binding.bind_output("y", "cuda", self.device)
        binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        return binding.get_outputs()[0].device_name(), binding.copy_outputs_to_cpu()[0]

    def input_that_the_host_needs(self):
        session = new_session(self.ort, self.device, RESHAPE)
        binding = session.io_binding()
        binding.bind_ortvalue_input("x", self._upload(ONES))
        binding.bind_ortvalue_input("shape", self._upload(np.int64([2, 2])))
        binding.bind_output("y", "cuda", self.device)
        binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()

    def input_written_on_the_default_stream(self):
        return self._write_then_run(None, synchronizes=True)

    def input_written_on_another_stream(self):
        return self._write_then_run(self.stream, synchronizes=True)

    def input_written_on_the_users_stream(self):
        return self._write_then_run(self.stream, False, user_compute_stream=self.stream.value)

    def run_that_does_not_wait(self):
        return self._run_with_no_wait()

    def run_that_does_not_wait_on_the_users_stream(self):
        return self._run_with_no_wait(user_compute_stream=self.stream.value)

    def replayed_graph(self):
        session, binding, x, y = self._bind(enable_cuda_graph=1)
        results = []
        for value in range(2, 6):
            x.update_inplace(value * ONES)
            session.run_with_iobinding(binding)
            results.append(y.numpy()[0])
        return [results]


EXPECTED = {
    "arrays": [["CUDAExecutionProvider", "CPUExecutionProvider"], [*range(8)]],
    "provider_options": [["1073741824", "kNextPowerOfTwo", "0"], 22, True, True],
    "values": ["cpu", [1] * 4],
    "output_left_on_the_gpu": ["cuda", [1] * 4],
    "input_that_the_host_needs": [[[1, 1], [1, 1]]],
    "input_written_on_the_default_stream": [[7] * 4],
    "input_written_on_another_stream": [[7] * 4],
    "input_written_on_the_users_stream": [[7] * 4],
    "run_that_does_not_wait": [[1] * 4],
    "run_that_does_not_wait_on_the_users_stream": [[1] * 4],
    "replayed_graph": [[2, 3, 4, 5]],
}
