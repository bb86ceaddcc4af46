gpu.unavailable:
  title: No GPU could be used
  advice: Give the container /dev/kfd and /dev/dri and the host's numeric video and render groups, and check that rocminfo lists the GPU.
  rank: 83
  infrastructure: true
  patterns:
    - '(?:hip|cuda)ErrorNoDevice|(?:HIP|CUDA)_ERROR_NO_?DEVICE|no (?:ROCm|CUDA|HIP)-capable device|hipErrorInsufficientDriver'
    - 'No (?:HIP|CUDA|AMD|ROCm) (?:GPUs?|devices?) (?:are |is |were )?(?:available|found|detected)|Found no NVIDIA driver'
    - 'get_device_(?:id|name): (?:No device|Failed to get device)|rocBLAS error: Could not initialize Tensile host: No devices found'
    - 'ROCk module is NOT loaded|Unable to open /dev/kfd|/dev/kfd\S*:? (?:no such file|permission denied|operation not permitted|cannot allocate)|(?:open|access) ''?/dev/kfd'
    - 'hsa_init(?:\(\))? (?:failed|Failed)|amdgpu not found in modules|Failed to get user name to check for video group'
    - 'driver version is insufficient for (?:CUDA )?runtime|couldn''t communicate with the NVIDIA driver|could not select device driver .*gpu'
    - 'hsa api call failure at: .*rocminfo'
    - 'hsa api call failure at line|No AMD GPUs? (?:specified|found)|Unable to find any (?:HIP|ROCm) device|hipGetDeviceCount.*(?:failed|error)|Torch is not able to use GPU'
    - 'no usable GPU found.*error|Attempting to deserialize object on a CUDA device|Unable to open /dev/dri|failed to initialize ROCm: |Failed to initialize NVML'
    - 'CUDA unknown error|Invalid CUDA ''device=|(?:hip|cuda)ErrorInitializationError|No OpenCL (?:platforms?|devices?) (?:found|available)|CL_PLATFORM_NOT_FOUND|cannot determine (?:amdgcn|AMDGPU) architecture|Failed to get device count'
    - 'NVIDIA driver on your system is too old|clGetPlatformIDs\W+(?:-1001|CL_)|CL_DEVICE_NOT_FOUND|failed call to hipInit|0 active drivers|Could not initialize (?:the )?(?:HIP|HSA|ROCm|CUDA) (?:driver|runtime)'
    - 'hipErrorInvalidDevice\b|error: invalid device ordinal'
    - '\b(?:GPU|HIP|CUDA|ROCm) device \d+ (?:does(?:n''t| not)(?: not)? exist|(?:is |was )?not (?:found|available))'
    - 'ROCk module is NOT live|ROCR: unsupported GPU|No (?:visible GPU devices|AMD GPU processors found)|no platforms that are instances of gpu are present|Failed to infer device type|No device of requested type available|There is no device can be used|No OpenCL, HIP or CUDA compatible platform|Unable to detect any GPU devices|kfd driver not loaded'
    - '(?:AMDSMI|RSMI)_STATUS_(?:DRIVER_NOT_LOADED|INIT_ERROR)|rsmi_init\(\) failed|hipInit: Invalid device|Initializing the hsa runtime failed|amdgpu_device_initialize: .*failed|what\(\): +clGet(?:Platform|Device)IDs$|clGet(?:Platform|Device)IDs(?:\(-1\)| failed)|handlehip\.cpp:\d+: No device|unsupported display driver / cuda driver|failure 101: invalid device ordinal|could not find any OpenCL devices'
    - 'PCI rejects atomics|not supported in kfd|NOT added due to errors|Fatal error during GPU init|amdgpu_(?:device_ip|discovery)_init failed|Direct firmware load for amdgpu/\S+ failed|could not insert ''amdgpu'': [^U]|Module amdgpu not found|Insufficient (?:amd|nvidia)\.com/gpu|unresolvable CDI devices'
    - 'RET_CHECK failure \(mediapipe/gpu/gl_context_(?:egl|nsgl)\.cc:\d+\) (?:display|egl_init|$)|Service "kGpuService".*cannot be created|emscripten_webgl_create_context\(\) returned error'
    - 'ROCm agent detector could not identify any valid targets'
  hints:
    - 'invalid device ordinal|is not member of "(?:video|render)" group'
    - '(?:Error|Exception)\b.*\b(?:(?:CUDA|ROCm|HIP|GPU) (?:is )?(?:not available|unavailable)|no (?:\w+ ){0,2}GPUs? (?:is |was |were |are )?(?:found|detected|available))'
    - 'no compatible GPUs were discovered|Error: No (?:ROCm|CUDA|HIP) runtime is found'
    - 'No AMD GPUs (?:specified|found)|Driver not initialized \(amdgpu not found'
    - 'eglGetDisplay\(\) returned error|Unable to initialize EGL|eglInitialize\S* (?:failed|returned error)'
  matches:
    - 'Unable to open /dev/kfd read-write: Cannot allocate memory'
    - 'demo: hipMalloc: no ROCm-capable device is detected'
    - 'docker: Error response from daemon: error gathering device information while adding custom device "/dev/kfd": no such file or directory.'
    - 'RuntimeError: No HIP GPUs are available'
    - 'rocBLAS error: Could not initialize Tensile host: No devices found'
    - 'hsa_init Failed, possibly no supported GPU devices'
    - 'docker: Error response from daemon: could not select device driver "amd" with capabilities: [[gpu]].'
    - 'WARNING: No AMD GPUs specified'
    - 'ggml_cuda_init: failed to initialize ROCm: no ROCm-capable device is detected'
    - 'Failed to get device count'
    - 'ERROR: clGetPlatformIDs(-1001)'
    - 'RuntimeError: Failed to infer device type'
    - 'what():  clGetPlatformIDs'
    - '[    3.901] kfd kfd: amdgpu: TOPAZ  not supported in kfd'
    - 'Error: emscripten_webgl_create_context() returned error 0'
  misses: ['ROCk module is loaded', 'docker run --device /dev/kfd --device /dev/dri demo']

gpu.arch-mismatch:
  title: The binary has no code for this GPU
  advice: Add the GPU's gfx name, as rocminfo shows it, to GPU_TARGETS or --offload-arch. For prebuilt libraries, set HSA_OVERRIDE_GFX_VERSION to a near GPU that they have. matrix inspect LIBRARY --gpu-target GFX checks one.
  advice-if:
    - context: 'gfx103[1-6]'
      advice: Build for this GPU, with GPU_TARGETS or --offload-arch. For prebuilt libraries, try HSA_OVERRIDE_GFX_VERSION=10.3.0, which runs gfx1030's code on it.
    - context: 'gfx110[1-3]'
      advice: Build for this GPU, with GPU_TARGETS or --offload-arch. For prebuilt libraries, try HSA_OVERRIDE_GFX_VERSION=11.0.0, which runs gfx1100's code on it.
  rank: 84
  patterns:
    - '(?:hip|cuda)Error(?:NoBinaryForGpu|InvalidDeviceFunction|NoKernelImageForDevice|InvalidImage|InvalidKernelFile)|(?:HIP|CUDA)_ERROR_NO_?BINARY_?FOR_?GPU'
    - 'invalid device function|invalid kernel file|no kernel image is available for execution|device kernel image is invalid|Unable to find code object for all current devices'
    - 'No compatible code objects found(?: for:? (?P<gfx>gfx\w+))?|Cannot find CO in the bundle|Missing CO for these ISAs'
    - 'HSA_STATUS_ERROR_(?:INVALID_ISA|INVALID_CODE_OBJECT)|No device code available for function'
    - 'Cannot read .*TensileLibrary(?:.* for GPU arch ?: (?P<gfx>gfx\w+))?|Could not load .*TensileLibrary_lazy_(?P<gfx>gfx\w+)'
    - 'Attempting to use hipBLASLt on an? unsupported architecture!$'
    - 'instruction not supported on this GPU|is not compatible with the current PyTorch installation|Unable to find (?:a )?Tensile library|Agent creation failed.*unrecognized id'
    - 'Undefined __global__ function|Missing metadata for __global__ function'
    - 'could not find the CO for this GPU|Fail(?:ed)? to find (?:a )?compatible kernel'
    - 'has no device code compatible with HIP arch|amdgpu too old (?P<gfx>gfx\w+)|cudaErrorUnsupportedPtxVersion|requires an architectural feature absent from the device|The GPU node has an unrecognized id|hipError_t\((?:98|209)\)|hipSuccess \((?:98|209) vs|error: unsupported target: .(?P<gfx>gfx\w+)'
    - 'Possible gpu arch mismatch: device:(?P<gfx>gfx\w+)'
  hints:
    - 'Ignoring visible gpu device .* with AMDGPU version ?: (?P<gfx>gfx\w+)|(?:unsupported|unknown) (?:AMD ?)?GPU (?:arch\w*|version|target)'
    - '\bgfx\w+''? (?:is not|isn''t) (?:currently )?supported|(?:unsupported|not supported).{0,40}\bgfx\d|amdgpu is not supported'
  unless:
    - 'invalid offload arch'
  matches:
    - 'RuntimeError: HIP error: invalid device function'
    - 'demo: launch failed: hipErrorNoBinaryForGpu'
    - 'what():  No device code available for function: _Z13vector_squareIfEvPT_PKS0_m, for agent: gfx803'
    - 'rocblaslt error: Could not load /opt/rocm/lib/hipblaslt/library/TensileLibrary_lazy_gfx1030.dat'
    - 'RuntimeError: Attempting to use hipBLASLt on a unsupported architecture!'
    - '### HCC RUNTIME ERROR: Fail to find compatible kernel at file:mcwamp.cpp line:346'
    - 'The GPU node has an unrecognized id.'
    - 'Possible gpu arch mismatch: device:gfx90a, image:gfx908 please check compiler flag: -march=<gpu>'
  misses: ['hipcc --offload-arch=gfx90a -c demo.hip']

gpu.memory-fault:
  title: A kernel touched GPU memory that it doesn't own
  advice: Run with AMD_SERIALIZE_KERNEL=3 and AMD_LOG_LEVEL=3 to find the kernel. Remove any HSA_OVERRIDE_GFX_VERSION first.
  rank: 82
  patterns:
    - 'Memory access fault by GPU|Memory critical error by agent|Page not present or supervisor privilege'
    - 'HSA_STATUS_ERROR_MEMORY_(?:APERTURE_VIOLATION|FAULT)|(?:hip|cuda)ErrorIllegalAddress|(?:HIP|CUDA)_ERROR_ILLEGAL_?ADDRESS'
    - 'an illegal memory access was encountered|amdgpu.*(?:\] (?:no-)?(?:retry )?page fault|VM_L2_PROTECTION_FAULT|GPU fault detected)'
    - '\bVM ?Fault\b|^Invalid address access: 0x|misaligned address$'
    - 'GPU memory access fault'
  matches:
    - 'Memory access fault by GPU node-1 (Agent handle: 0x5500) on address 0x7f00. Reason: Unknown.'
    - 'E xla/stream_executor/rocm/rocm_driver.cc:1032] could not synchronize on ROCM device: HIP_ERROR_IllegalAddress'
    - 'amdgpu 0000:01:00.0: GPU fault detected: 146 0x0c80440c'
    - 'amdgpu 0000:01:00.0: VM fault (0x0c, vmid 8, pasid 32769) at page 1053, read from ''TC5'' (0x54433500) (68)'
  misses: ['Memory Access: coherent']

gpu.out-of-memory:
  title: The GPU ran out of memory
  advice: Use a smaller batch or model, and check with rocm-smi that nothing else holds the GPU's memory.
  rank: 96
  patterns:
    - '\b(?:HIP|CUDA|ROCm|GPU)(?: error| failure \d+| runtime error)?:? out of memory|(?:hip|cuda)Error(?:OutOfMemory|MemoryAllocation)|(?:HIP|CUDA|ROCM)_ERROR_OUT_?OF_?MEMORY'
    - '(?:hip|cuda)(?:Host)?Malloc\w*.*(?:out of memory|failed)|torch\.(?:cuda\.)?OutOfMemoryError|Memory not available to allocate buffer|Gpu allocation failed'
    - 'OOM when allocating tensor.*(?:GPU|gpu)|RESOURCE_EXHAUSTED: Out of memory|(?:CUBLAS|HIPBLAS|CUDNN)_STATUS_ALLOC_FAILED|miopenStatusAllocFailed|rocblas_status_memory_error'
    - 'HSA_STATUS_ERROR_OUT_OF_RESOURCES.*Available Free mem|unable to allocate (?:ROCm|CUDA)\d* buffer|ErrorOutOfDeviceMemory|out of (?:GPU|device|video) memory'
    - 'Failed to allocate memory for requested buffer of size'
    - 'not enough GPU (?:video )?memory|ResourceExhaustedError.*OOM when allocating'
    - 'Available memory of \d+ is smaller than requested bytes|MEM_OBJECT_ALLOCATION_FAILURE|Video memory allocation failed|Not enough memory for command submission|Dml\w+\.cpp.* 8007000E '
  hints: ['Allocator \(GPU_\d+_bfc\) ran out of memory']
  matches:
    - 'torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB.'
    - 'demo: hipMalloc: hipErrorOutOfMemory'
    - 'jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 17179869184 bytes.'
    - 'llama_model_load: error loading model: unable to allocate ROCm0 buffer'
    - 'RuntimeError: Could not allocate tensor with 1073741824 bytes. There is not enough GPU video memory available!'
    - '[drm:amdgpu_cs_ioctl [amdgpu]] *ERROR* Not enough memory for command submission!'
  misses: ['g++: out of memory allocating 4096 bytes', 'Unable to open /dev/kfd read-write: Cannot allocate memory']

gpu.wrong-output:
  title: The model runs, and computes other outputs than the reference
  advice: Compare with a passing cell's versions. If the difference is only rounding, as with half floats, set the step's rtol and atol.
  rank: 70
  patterns:
    - '(?:gpu-smoke|migraphx-check): wrong output from (?P<model>[^,:]+)'
    - '^Mismatch at \d+: \S+ != |^(?:Forward|Backward)[\w ]* (?:Failed|FAILED): \d[\d.e+-]*(?: > |$)'
    - 'MIGraphX is not within tolerance|^(?-i:FAILED): \S+\.(?:onnx|pb|mxr)$'
  matches:
    - 'gpu-smoke: wrong output from dense.onnx, output 0: differs by up to 0.5'
    - "Max diff: 0.5\nMismatch at 3: 1.5 != 1"
    - 'Forward Convolution FAILED: 0.25 > 1e-06'
    - 'FAILED: resnet50.onnx'
  misses: ['ok dense.onnx, output 0: differs by up to 1e-08']

gpu.compile:
  title: MIGraphX could not read or compile the model
  advice: The message names the operator or the pass. Try a newer MIGraphX, or export the model with fixed shapes and an older opset.
  advice-if:
    - evidence: 'Unknown operator'
      advice: This MIGraphX has no parser for the op; migraphx-driver onnx --list shows those that it has. Use a newer release, or replace the op in the model.
    - evidence: 'dynamic|non-const'
      advice: Give the model fixed input shapes, with map_input_dims or --input-dim, and fold its constants first.
  rank: 40
  headings:
    - 'terminate called after throwing an instance of ''migraphx?::'
  patterns:
    - '^error: migraphx_(?:parse_onnx|program_compile|target_create) failed'
    # An exception's message starts with the file, the line and the function that threw it.
    - '(?:what\(\):|RuntimeError:|Exception:|MIGraphX Error:|Status Message:|exception caught:) +\S*migraphx\S*\.[ch]pp:\d+: |^MIGraphX Error: |migraphx_\w+: Error: '
    - '^Error (?:fuse_|simplify_|gpu::|eliminate_|rewrite_|auto_contig|propagate_|optimize_|split_|dead_code|normalize_|insert_pad|memory_col|layout_|replace_|adjust_)\S*: '
    - '(?:check_shapes\.hpp|onnx_parser\.cpp|compile_ops\.cpp|compile_hip\.cpp|/mlir\.cpp):\d+: (?:parse|same_|has|only_|standard|packed|not_|benchmark|compile|run_|operator\(\))\S*:'
    - '^(?:\S*/)?src/(?:targets/gpu|onnx|include/migraphx)/\S+\.[ch]pp:\d+: (?:compile_hip|compile_op|compute_shape|parse_graph|parse_from)\w*: |Invalid MLIR created|: parse: (?-i:PARSE_[A-Z_]+): \S'
    - '(?:what\(\)|RuntimeError): +(?:\S*/)?src\W\S+\.[ch]pp:\d+: [\w()~]+: (?-i:[A-Z_]{3,}): '
    - '^(?-i:PARSE_[A-Z_]+): \S|^RuntimeError: \S*/src/(?:program|module|register_target|shape|instruction|argument)\.cpp:\d+: '
  hints:
    - 'Failed to call function$'
  unless:
    - ':\d+: (?:fatal error|error|warning|note): '
  matches:
    - 'error: migraphx_program_compile failed'
    - "terminate called after throwing an instance of 'migraphx::version_2_14_0::exception'\n  what():  ./src/onnx/onnx_parser.cpp:1: parse_graph: Unknown operator: Twig"
    - 'what():  /AMDMIGraphX/src/onnx/onnx_parser.cpp:419: parse_graph: Unknown operator: GridSample'
    - 'RuntimeError: /src/common.cpp:48: operator(): COMPUTE_BROADCASTLEN: shape {1, 64, 56, 56} and {1, 32, 56, 56} mismatch!'
    - 'RuntimeError: /src/register_target.cpp:74: make_target: Requested target ''gpu'' is not loaded or not supported'
  misses: ['error: migraphx_program_print failed']

gpu.other-library:
  title: Another MIGraphX was loaded than the one under test
  advice: Set prefix to the folder that holds include and lib, and keep all of its libraries among the step's files.

gpu.not-used:
  title: The model ran, but not on the GPU
  advice: Check that MIGraphX was built with its GPU target, which turns itself off if the compiler can't do HIP.

gpu.hang:
  title: The GPU did not finish what the CPU did
  advice: A first compile can take many minutes, so raise timeout if the log ends there. Otherwise look in dmesg for a GPU reset.

gpu.library-error:
  title: HIP or one of its libraries reports an error
  advice: Check that all of ROCm's parts are of one release, and that it supports this GPU. AMD_LOG_LEVEL=3, MIOPEN_ENABLE_LOGGING=1 and ROCBLAS_LAYER=1 show the call that fails.
  advice-if:
    - context: 'sqlite|database|\.cache/miopen|\.config/miopen'
      advice: MIOpen can't use its cache. Delete ~/.cache/miopen and ~/.config/miopen, or point MIOPEN_USER_DB_PATH and MIOPEN_CUSTOM_CACHE_DIR at a folder that this user can write.
    - evidence: 'GPU Hang|HW Exception'
      advice: Look in dmesg for a GPU reset, remove any HSA_OVERRIDE_GFX_VERSION, and try the kernel driver that belongs to this ROCm.
  rank: 42
  headings:
    - 'terminate called after throwing an instance of ''(?:miopen::|rocblas|i?hip|cl::|vk::|thrust::system)'
  patterns:
    - '^(?:\w+ )?(?:rocBLAS|hipBLASLt|rocblaslt|rocFFT|MIOpen) error: |^MIOpen\(\w+\): Error |(?-i:miopenStatus(?:Unknown|Internal|BadParm|NotImpl|NotInit|InvalidVal|Unsupported))|(?-i:rocblas_status_(?:internal|invalid|not_impl|arch_mis))'
    - '\b(?:HIP|ROCm|CUDA|hipBLAS|cuDNN)(?: error| runtime error| failure)(?: \d+)? ?: \S|(?-i:(?:HIPBLAS|CUBLAS|CUDNN|HIPSPARSE)_STATUS_(?:INTERNAL|NOT_|INVALID|EXECUTION|BAD_|ARCH_)|HIPRTC_ERROR_|HSA_STATUS_ERROR)'
    - 'HW Exception by GPU|(?:error|failed|returned)\W.*(?-i:hipError(?:Invalid|Launch|Unknown|SharedObject|NotSupported|FileNotFound))'
    - 'Blas \w+ launch failed|Failed to get convolution algorithm|(?-i:CL_(?:BUILD_PROGRAM_FAILURE|OUT_OF_RESOURCES|INVALID_[A-Z]))|\b[NR]CCL (?:error|failure)\b'
    - 'callbackQueue aborting with (?:status|error)|Queue \S+ aborting with error'
    - '^:0:hip_\w+\.cpp *:\d+ *: .*Cannot (?:find|create) |HSADevice::CreateKernel\(\): Unable'
  misses:
    - 'MIOpen(HIP): Warning [SQLiteBase] Missing system database file: gfx1100_48.kdb'
  hints:
    - '(?-i:hipError[A-Z]\w+)|amdgpu.*(?:ring \S+ timeout, signaled|GPU reset begin)|Tensile::FATAL|Code object build failed'
    - 'amdgpu.*: (?:MES failed to|failed to (?:remove|add|evict|suspend)|GPU (?:hang|recovery))'
    - '\) 887A000[567] |stopped responding and has successfully recovered|DNN library initialization failed|\bnccl(?:InvalidUsage|InvalidArgument|InternalError|SystemError|UnhandledCudaError): |fails NCCL call|Test (?:HIP|NCCL|CUDA) failure|OutOfResources: out of resource|omptarget (?:fatal )?error|Failed to compile shader|WebGPU validation (?:error|failed)'
    - 'amdgpu.*(?:device (?:lost from bus|wedged)|preemption time ?out|fence wait loop timeout|uncorrectable hardware error|CS has been (?:cancelled|rejected))'
  matches:
    - 'MIOpen Error: /src/ocl/convolutionocl.cpp:300: No suitable algorithm was found'
    - 'RuntimeError: miopenStatusInternalError'
    - "MIOpen(HIP): Error [BuildHip] HIPRTC status = HIPRTC_ERROR_COMPILATION (6)\n/tmp/comgr-1f/input/a.cpp:3:1: error: not a valid operand"
    - 'rocBLAS error from hip error code: ''hipErrorInvalidValue'':1'
    - 'clBuildProgram(): CL_BUILD_PROGRAM_FAILURE'
    - ':0:hip_global.cpp :69  : 10921 us: Cannot create GlobalVar Obj for symbol: _ZL9d_params'
