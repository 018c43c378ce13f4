"""Generated from tensorrt11_enterprise.h by tools/generate.py, with ctypesgen. Do not edit."""


from .tensorrt import Dims64
from .tensorrt import InterfaceInfo
from .tensorrt11 import VRuntime_vtable
from .tensorrt11 import VCudaEngine_vtable
from .tensorrt11 import VExecutionContext_vtable
from .tensorrt11 import VBuilder_vtable
from .tensorrt11 import VBuilderConfig_vtable
from .tensorrt11 import VOptimizationProfile_vtable
from .tensorrt11 import VNetworkDefinition_vtable
from .tensorrt11 import VTensor_vtable
from .tensorrt11 import IParser_vtable
from .tensorrt11 import ILogger_vtable
from .tensorrt10 import IOutputAllocator_vtable
TENSORRT_RELEASE = 1100
DataType_kFP4 = 10
DataType_kE8M0 = 11
