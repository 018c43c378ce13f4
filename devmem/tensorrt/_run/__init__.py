"""What happens between an ExecutionContext's methods and TensorRT's `enqueueV3`."""
