# Clues to the kind of a failure whose wording no pattern knows. They are tried only on the lines that would be shown
# under a fallback signature, so they can be far looser than patterns. The first signature with a clue that fits wins.
#
# All the parts of a clue must fit. `about` is a pattern for the whole line, with a prefix such as logcat's tag. `says` is
# one for its own words, `unless` one that those must not match, `in` one for any of its three innermost stack frames, and
# `under` one for any frame at all, or for the line that says in which task or project Gradle failed.
# No signature of the infrastructure is here, since a guess must not excuse a failure or have it retried.

# What the operating system says is the same whoever passes it on.
build.permission-denied:
  - says: 'permission denied|access (?:is )?denied|operation not permitted|\bEACCES\b|\b(?:errno|os error|error number):? 13\b|\bEPERM\b|read-only file system|PermissionError|AccessDeniedException|\bnot writ[e]?able|insufficient (?:permission|privilege)|must (?:be )?(?:run )?(?:as )?root'
    unless: 'https?://|SecurityException|Permission Denial'
  - {says: 'being used by another process|not have (?:\w+ )?permissions?|must be (?:readable and )?writable|Unable to delete (?:directory|file)'}
  - {says: '{{permission-denied-translated}}'}

fetch.corrupt-archive:
  - says: 'not in gzip format|opening zip file|not a (?:valid )?(?:zip|gzip|tar|bzip2) (?:file|archive)|does not look like a tar|ZipException|BadZipFile|END header not found|central.directory|unexpected (?:EOF|end of (?:file|archive|zlib))|tarfile\.\w+Error|invalid compressed data|end-of-stream marker'
    unless: 'syntax error|while looking for|duplicate|https?://'
  - {about: '\b(?:archive|zip|tarball|wheel)\b', says: 'corrupt|truncated|damaged|is invalid'}

load.abi-mismatch:
  - {about: '{{native-library}}|\bbinary\b|executable', says: '(?:wrong|incompatible|unsupported|different|mismatch\w*) (?:cpu )?(?:architecture|ABI)|(?:32|64)-bit|e_machine'}

load.missing-symbol:
  - {about: '{{native-library}}|dlsym|GetProcAddress', says: '(?:symbol|entry point|procedure|function)\b.*{{absent}}|(?:{{absent}}|undefined|unresolved|resolve) (?:\S+ )?(?:symbol|entry point|procedure)'}

load.missing-library:
  - {about: '{{native-library}}', says: '{{absent}}|{{failed-to}} (?:to )?(?:load|open|dlopen)|open failed|\bload\w* (?:\S+ ){0,3}failed|not (?:be )?loaded', unless: '{{linker}}: |\.so\W* (?:doesn''t|does not) exist|copy|package|install|\.dll'' .*(?:metadata|assembly)|delegate'}
  - {says: 'UnsatisfiedLinkError|dlopen\b'}
  - {says: '{{absent}}|{{failed-to}} (?:load|start)', in: 'ctypes[/\\]|[lL]oadLibrary|DynamicLibrary|LibraryLoader'}
  - {says: '\b(?:load(?:ing)? library|library load\w*) failed|{{failed-to}} (?:find|load) (?:the )?\w+ library\b', unless: '{{linker}}: |static|OpenCL|dispatch|provider|Configuration Error'}

python.environment:
  - {says: '\bpip3? install|conda install|(?:Import|ModuleNotFound)Error|{{failed-to}} import\b', unless: 'graph|\bmodel\b'}
  - {about: '{{python-package}}', says: '\bplease (?:re)?install|not installed|is not available|different \w+ versions|(?:is|are) (?:required|needed)|requires? .*\d\.\d|(?:incompatible|unsupported|wrong|mismatch\w*) version|version.*(?:mismatch|incompatible|not supported|too (?:old|new)|or (?:later|higher|newer|above))|\b(?:up|down)grade\b', unless: '\.gradle|\bpod\b'}
  - {about: '\bpython ?[\d.]*\b', says: '{{absent}}|not supported|unsupported|\brequire[sd]?\b', unless: '[/\\]python'}
  # A package that breaks as it is imported doesn't fit the others.
  - {says: '^NameError: ', in: '(?:site|dist)-packages|ai_edge_litert|tflite_runtime'}
  - {says: '^TypeError: .*(?:unexpected keyword argument|positional arguments? but)', in: '(?:site|dist)-packages'}
  - {says: '^(?:Attribute|Type|Syntax|Name)Error', in: '(?:site|dist)-packages.*, in <module>$'}
  - {says: '^AttributeError: ''module'' object has no|\bbdist_wheel''|in \S+ setup command: |(?:Version|Package)Conflict|UnsatisfiableError|Cannot uninstall |externally.managed|was removed in .*NumPy'}
  - {says: '^AttributeError: type object ''\w+'' has no attribute|AttributeError\W+''(?:_OpNamespace|(?:\w+\.)+\w+)''.* object has no attribute|^TypeError: \S+\(\) got an unexpected keyword argument|^SystemError: initialization of \w+ |\bmust install Py\w+'}

android.ndk-config:
  - {about: '(?:^|[^/\\\w])ndk\b|ndk[-_.]|(?-i:_NDK)|android_ndk|android[ _-](?:sdk|home)|sdk\.dir|build[ -]tools|platform-tools|standalone toolchain', says: '{{absent}}|not (?:set|defined|supported|valid|configured|specified|a valid)|invalid|unsupported|must |please |too (?:old|new)|\brequire|unknown|undefined|\bversion\b|=null', unless: 'non-zero exit|[/\\]ndk\S*[/\\]\S+\.(?:h|so|a)\b'}
  - {under: 'task ''\S*(?:strip\w*Symbol|StripDebugSymbol|extract\w*NativeSymbol|compile\w*Ndk'')'}

android.shrinker-failed:
  - {under: 'task ''\S*(?:minify\w*With|With(?:R8|Proguard|Dex)|dexBuilder|merge\w*Dex|:proguard)', unless: '{{absent}}'}
  - {about: '\b(?:R8|D8|ProGuard|dex(?:er|ing)?|desugar\w*)\b', unless: 'core library desugaring|getDefaultProguardFile|dex file|The option|(?-i:BUILD)|Exception: Didn|no such file'}

android.manifest-merge:
  - {under: 'task ''\S*process\w*Manifest', unless: '{{absent}}'}
  - {about: 'AndroidManifest\.xml', unless: 'no such file|exist|AAPT|error: (?:resource|attribute|unexpected element)'}

gradle.script-error:
  - {about: '\bplug-?in\b.*\b(?:gradle|kotlin|android|AGP)|\b(?:gradle|kotlin|android|AGP)\b.*\bplug-?in\b|\b(?:SigningConfig|buildTypes?|Build Type|productFlavors?|flavor dimension|defaultConfig|compileSdk\w*|ExtraPropertiesExtension)\b|\btask with (?:path|name) ''[^'']+'' not found|^(?:> )?(?:API|The option) ''(?:android|variant)\w*\.', unless: 'Exception\(|Execution failed|\bAAPT|not exist'}
  - {under: 'A problem occurred configuring', unless: '{{absent}}|resolve|download|\[CXX|process|^A problem occurred'}

tflite.conversion-failed:
  - {under: 'lite[/\\]python[/\\](?:lite|convert\w*|tflite_convert|wrap_\w+|\w*util|optimize[/\\]\w+)\.py|\b(?:onnx2tf|ai_edge_torch|litert_torch|toco|ai_edge_quantizer|genai[/\\]converter)[/\\]|convert_to_constants\.py'}
  - {says: 'Failed to parse the model: |grappler|\b(?:calibrat(?:ion|or)|representative.data|concrete function|post.training quantiz)|\btfl?\.\w+'' op\b', unless: 'onnx|{{absent}}'}
  - {about: '\btoco\b|onnx2tf|onnx_op_name|input_onnx_file_path|tflite_?convert|\bconvert(?:ing)? .*\bto {{tflite}}|{{tflite}}.* conver[st]', unless: '{{absent}}'}
  - {says: 'error: .*\(''tensor<|\bSignatureDefs\b|\bMetaGraphDef\b|\btfmot\.|\bto_quantize\b|\bTFOpLambda\b'}
  - {says: 'not exportable by torch\.export'}

tflite.delegate-failed:
  - {about: '\bdelegates?\b|(?:gpu|nnapi|xnnpack|tflite\w*|core_?ml|metal|hexagon|armnn|vx|qnn|npu)_?delegate|lite/delegates/|\bnn ?api\b|\barm ?nn\b|edge ?tpu|\bxnnpack\b.*(?:runtime|operator|subgraph)', unless: 'onnx|gradle|\bUI[A-Z]|AppDelegate|\.(?:o|bzl)\b'}
  - {in: 'load_delegate|(?:Gpu|NnApi|Hexagon)Delegate|applyDelegate'}
  - {about: '\bqnn(?:dsp|_manager)|\bneuron\b|\bethos.?u\b|\bvsi_nn|\bhexagon|fastrpc', unless: '{{onnx}}'}
  - {says: '^(?-i:[A-Z][A-Z_0-9]{2,})(?: \w+)?: (?:Not supported \w|Operation is not supported|Tensor type\(|Max version supported)'}

tflite.missing-metadata:
  - {about: '\bmetadata\b', says: '\bmodel|tensor|{{tflite}}', unless: 'gradle|maven|kotlin|\bAAR\b|package|onnx'}
  - {in: 'tensorflow\.lite\.(?:task\..*initJni|support\.metadata)|metadata_writer'}
  - {says: 'Metadata schema version|is recorded in the metadata'}

tflite.tensor-mismatch:
  - {about: 'tensor|buffer|\binputs?\b|\boutputs?\b', says: 'mismatch|(?:not|n''t) (?:match|compatible|fit)|incompatible|expected|(?:wrong|invalid|incorrect|bad) (?:shape|size|type|dim)', in: '{{tflite}}'}
  - {about: '{{tflite}}', says: '(?:shape|size|dimension|type|length)s?\b.*(?:mismatch|(?:not|n''t) match)|(?:mismatch\w*|wrong|incorrect) (?:\w+ )?(?:shape|size|dimension|type)'}
  - {says: '^java\.nio\.Buffer(?:Over|Under)flowException', in: '{{tflite}}'}
  - {about: '\bmodel\b', says: 'Buffer(?:Over|Under)flowException'}
  - {in: 'tensorflow\.lite\.(?:Tensor|TensorImpl|support\.(?:tensorbuffer|image|label))\.|interpreter\.py.* in (?:set_tensor|get_tensor|resize_tensor_input)|Tensor\.(?:setTo|copyTo) \(package:tflite'}

tflite.kernel-failed:
  - {about: 'lite[/\\](?:micro[/\\])?kernels[/\\]\S+(?::\d+| )', unless: '{{absent}}|\.o\b|BUILD'}
  - {unless: 'parsing', about: '\bnode (?:number )?\d+|tensor ?arena|AllocateTensors|allocate_tensors|\binvoke(?:\(\))? (?:failed|error)|{{failed-to}} invoke (?:the )?(?:tflite|interpreter|model)\b'}
  - {in: 'interpreter\.py.* in (?:allocate_tensors|invoke)|NativeInterpreterWrapper\.(?:allocateTensors|run)\(Native Method|Interpreter\.(?:invoke|allocateTensors) \(package:'}

onnx.export-failed:
  - {under: 'torch[/\\]onnx[/\\.]|\b(?:tf2onnx|keras2onnx|skl2onnx|paddle2onnx|onnxscript|onnxsim|onnxmltools|mx2onnx)[/\\]|exporters[/\\]onnx'}
  - {about: 'onnx|ScriptModule', says: '\bexport(?:ing|er)?\b'}
  - {says: '\b(?:tf2|keras2|skl2|paddle2)onnx\b|torch\.onnx\.|optimum\.exporters|\bdynamic_axes\b|\bTracer cannot|traced region|as JIT inputs/outputs|requires grad as a constant|output names provided|ONNX (?:external data|exported model)|\bsymbolic for \w', unless: '{{absent}}|version'}

onnx.provider-failed:
  - {about: 'execution ?provider|DirectML\.dll|dml_provider|\[OpenVINO|(?-i:\bEP\b)|provider_bridge|provider_options', unless: 'argument --'}
  - {about: '{{onnx}}', says: '\bproviders?(?:$|[^/\\\w])|providers[/\\](?:cuda|rocm|tensorrt|migraphx|dml|qnn|nnapi|coreml|openvino)|\b(?:tensorrt|directml|qnn|nnapi|coreml|openvino)\b'}

onnx.tensor-mismatch:
  - {about: '{{onnx}}', says: '\b(?:input|output|feed)s?\b.*(?:mismatch|(?:not|n''t) match|expected)|(?:invalid|unexpected|wrong|unknown) (?:input|output|feed)', unless: '\bnode\b|graph'}
  - {in: 'onnxruntime\.(?:OnnxTensor|TensorInfo|OrtUtil)\.|in (?:_validate_input|bind_\w+put)$'}
  - {says: 'incompatible function arguments|Unable to handle object of type', in: 'onnxruntime'}

onnx.bad-model:
  - {about: '{{onnx}}', says: '{{failed-to}} (?:to )?(?:load|pars|read|deserializ|import)\w*(?: \S+){0,3} \S*(?:model|onnx|proto|file)|(?:load|read)\w* model|model.*(?:load|pars)\w* failed|(?:invalid|corrupt\w*|malformed) (?:onnx )?(?:model|graph|file)|\bopset\b|initializer|(?:unsupported|unknown) (?:op|node|layer)|graph\.cc|model\.cc', unless: 'librar|should exist'}
  - {says: 'While parsing node number|message\.DecodeError|\bir_version\b|\bopsets?\b|OpenCV\(.*\.onnx in function|Node \(.*\) Op \(\w+\)|onnx_importer|ModelProto'}
  - {in: '[/\\]onnx[/\\](?:serialization|checker|__init__|shape_inference|version_converter|external_data_helper)\.py|in (?:_create_inference_session|_load_model)$|onnxruntime\S*session\.py.* in __init__$|OrtSession\.createSession'}

onnx.kernel-failed:
  - {about: '{{onnx}}', says: 'sequential_executor|providers[/\\]cpu[/\\]|ExecuteKernel|::Compute\b|{{failed-to}} (?:call )?(?:Ort)?run'}
  - {in: 'onnxruntime_inference_collection\.py.* in run\w*$|OrtSession\.run'}

onnx.error:
  - {about: 'ONNXRuntimeError|OnnxRuntimeException|\[ErrorCode:\w+\]|OrtException|Ort::Exception|\[[EF]:onnxruntime|onnxruntime::|onnxruntime_pybind11_state\.'}
  - {under: 'onnxruntime[/\\](?:quantization|tools|transformers)[/\\]'}
  - {says: '\bOrtSession|\bORTQuantizer|\bGeneratorParams\b|^OGA Error|symbolic shape inference|Exception during initialization|ONNX Runtime (?:doesn|does not|error|fail)'}

tflite.bad-model:
  - {about: '{{tflite}}|flatbuffer', says: '{{failed-to}} (?:to )?(?:load|pars|read|open|verif|m?map|build)\w* .*(?:model|\.(?:tf)?lite)|model.*(?:{{absent}}|invalid|corrupt|not valid|load\w* (?:has )?failed)|(?:invalid|corrupt\w*) (?:\w+ )?model', unless: 'interpreter'}
  - {says: 'Failed to initialize (?:engine|LlmInference)', unless: 'backend|memory|gpu|opencl|delegate'}
  - {about: '{{tflite}}', says: 'quantization param|\bsubgraph|opcode|\bschema\b'}
  - {in: 'NativeInterpreterWrapper\.createModel|loadModelFile|loadMappedFile'}

tflite.interpreter-failed:
  - {says: '{{failed-to}} (?:to )?(?:creat|buil|construct|initiali[sz])\w* (?:the |an? )?(?:{{tflite}} )?interpreter|interpreter (?:creation|initiali[sz]ation) failed|CreateWrapper\w* ?.*returned'}
  - {says: 'Invalid handle to Interpreter|interpreter (?:is|was) (?:null|not initiali)'}
  - {in: 'NativeInterpreterWrapper\.(?:createInterpreter|init)|lite\w*[/\\](?:python[/\\])?interpreter\.py.* in __init__|tflite_runtime[/\\]interpreter\.py.* in __init__'}
  - {says: '{{failed-to}} (?:create|initiali[sz]e) (?:the )?(?:engine|session|detector|TFLite\w+)|LiteRtException: Failed to compile model|Interpreter has already been closed|Interpreter\.\w+\(.*\)'' on a null object|\binterpreter_? ?(?:RET_CHECK )?failure|RET_CHECK failure .*\binterpreter_?$', unless: '{{onnx}}'}

gpu.out-of-memory:
  - {about: '\b(?:gpu|video|vram|rocm\d|cuda\d|hip|kv.cache|TRT)\b|gpu_memory', says: 'out ?of ?memory|(?:{{failed-to}}|\bfail) alloc|allocation fail|no available memory|(?:not enough|insufficient|free) memory|gpu_memory_utilization'}

gpu.arch-mismatch:
  - {about: '\bgfx\d|\bMI\d00\b|\bsm_\d|compute capability|gpu arch', says: 'not support|unsupported|only (?:\w+ ){0,4}support|no (?:\w+ )?(?:code|kernel|binary|library)|{{absent}}|mismatch|invalid'}

gpu.compile:
  - {about: 'migraphx', says: '\.[ch]pp:\d+|exception|{{failed-to}} (?:to )?(?:pars|compil)|operator|\bshape', unless: '{{absent}}|CMake|make'}

gpu.library-error:
  - {about: '(?-i:\b(?:hip|cuda|hsa_|cl)[A-Z]\w+|\bCL_[A-Z_]{6})|\b(?:rocm[ _-]smi|amd[ _-]smi|miopen|roc(?:blas|fft|solver|sparse|rand)|hip(?:blas|fft|rtc|sparse|solver)|cu(?:blas|dnn|fft|solver|sparse)|[rn]ccl|tensile|comgr|nvrtc)|\b(?:hip|cuda|hsa|opencl) (?:\w+ )?(?:error|fail|call)', unless: '{{absent}}|make|\.(?:o|so|py|txt)\b|\bbuild|install|package'}
  - {about: '\bamdgpu ?:|\[amdgpu\]|\bkfd\b|:\d:(?:roc|hip_)\w+\.cpp|(?-i:HIP_ERROR|CUDNN_|\bMES\b)|\bZLUDA\b|(?:CUDA|HIP|GPU|OpenCL) (?:kernel|graph|stream|context|runtime)|\bdevice_gemm|ggml_(?:cuda|opencl)', unless: 'install|package|make|dkms'}

link.undefined-reference:
  - {says: 'undefined (?:reference|symbols)|unresolved (?:external|symbol)|symbol\(s\) not found'}

link.bad-input:
  - {about: '\w\.(?:a|o|so|lib)\b', says: 'is incompatible with (?:aarch|arm|elf|x86)|incompatible target|file format|not an? (?:object|archive)'}

link.error:
  - {says: '{{linker}}(?:\.exe)?: |/(?:libtool|ranlib|lipo|(?:llvm-)?ar): |\bLNK\d{4}|linker command failed|ld returned \d|\blinking (?:of|with) .*failed|\bLinking \S+ failed|link(?:ing|er)? (?:step )?(?:failed|error)', unless: 'resource|dlopen|shader|program'}

compile.unsupported-flag:
  - {about: '{{compiler}}(?:[: ]|$)|\bcompiler\b', says: '(?:unknown|unrecognized|unsupported|invalid|illegal|bad) (?:\w+ ){0,2}(?:option|flag|argument|switch)|(?:option|flag) .*not (?:supported|recognized)'}

compile.missing-header:
  - {about: '\w\.(?:h|hh|hpp)\b[^:(]|\w\.(?:h|hh|hpp)$|header file|include file', says: '{{absent}}'}

configure.tool-missing:
  - {about: '(?:^|[\s''"])(?:{{tool}})(?:\.exe)?(?:$|[\s''",]|\.$|\. )|(?:^|[\s''"])(?:executable|command|program|compiler|linker|toolchain)(?:$|[\s''":,])|(?-i:\bPATH\b)', says: '{{absent}}|please install|(?:must|needs? to) (?:be )?install|not (?:in|on) (?:the |your )?\$?PATH|is required', unless: 'graph|plugin|failed to produce|argument|operand|option|returned non-zero|exit (?:code|status|value)'}
  - {says: '{{no-such-command-in-other-scripts}}'}

compile.error:
  - {says: '^\S+:\d+(?::\d+)?: (?:fatal )?error\b|{{source}}\W+(?:line )?\d+\W+(?:\d+\W+)?error\b|{{compiler}}: (?:fatal )?error: |\bC\+\+ compilation of rule|: Compiling \S+ .*failed', unless: 'exception|runtime error|check failed|^\S+\.(?:py|sh)\b'}
  - {says: '\bcompil(?:e|ation) ?(?:has )?(?:failed|error)|{{failed-to}} compil|error: command .*{{compiler}}'' failed|^CompileC ', unless: '^AssertionError|shader|regex|model|graph|kernel'}
  # A compiler's message, without its place.
  - {about: '(?:^|: )(?:fatal )?error(?:\[\w+\]| \w\w\d+)?: ', says: 'error: expected [''a-z]|\[-[Wf][\w+=-]+\]$|of type ''|is ambiguous|does not override|instruction|inlining failed|selected processor|\b(?:undeclared|redeclar\w+|incomplete type|constexpr|template|lvalue|operands? (?:of|to|for) |identifier|specifier|namespace ''|initializer|typedef|overload\w*)|isn''t defined for the|^error TS\d', unless: '^\w+Error'}
  - {under: 'task ''\S*compile\w*(?:Kotlin|JavaWithJavac|Java)''', says: 'compil|\berror: ', unless: '{{absent}}|property|resolve'}

fetch.checksum:
  - {about: '\b(?:checksum|hash|sha-?(?:1|256|512)|md5)', says: 'mismatch|(?:not|n''t) match|expected .*(?:but|got|actual)|incorrect|\bbad\b|invalid'}

fetch.not-found:
  - {about: 'https?://|download|\bfetch', says: '\b404\b|not found|status(?: code)?\W+30[1278]\b'}
  - {about: '\b(?:package|artifact|dependency|dependencies|pod|crate|recipe|revision|branch|(?:git|image) tag)\b', says: '{{absent}}|{{failed-to}} resolve|not available|unresolv', unless: 'no such package|\bfile (?:does|is)|SOCKS|class|pkg-config|\bname\b|attribute|manifest'}
  - {says: '\bFailed downloading url https?://'}

build.missing-file:
  - {about: '\b(?:files?|director(?:y|ies)|folder|path|assets?|checkpoint|submodule)\b|\w[/\\][\w.-]+|\w\.[a-z]\w{1,7}\b[''"]', says: '{{absent}}|(?:{{failed-to}}|\berror) open|is not a (?:file|directory|valid (?:path|checkpoint))|^Invalid (?:\w+ )?path\b', unless: 'magic|format|argument|attribute|\bkeys?\b|\bmethod\b|\bproperty\b|\bclass\b|camera|/dev/|^rm: |matching client|\bresource |https?://|failed to produce|\bfield\b|signature|\bsection\b'}
  - {says: '{{no-such-file-in-other-scripts}}'}

crash.assertion:
  - {says: '^(?:[\w.]+\.)?AssertionError\b|\bassert(?:ion)? (?:has )?fail|\bMust be non NULL'}

crash.signal:
  - {says: '\b(?:has |process |app |program )crashed|native crash|core dumped|access violation|(?:killed|terminated|died) (?:by|with|due to) signal (?:4|6|7|8|11)\b|stack overflow'}

bazel.rule-error:
  - {says: '^ERROR: .*(?:\blabel\b|\b(?:BUILD|WORKSPACE|MODULE\.bazel)\b|\.bzl\b|\s''?@*[\w.~+-]*//[\w/.-]*:\w)'}
  - {says: '\bconflicting actions|infinite symlink expansion|configurable attribute|\bWORKSPACE file|\bin \w+ attribute of \w+ rule|\bWorker process\b|\bmain repo(?:sitory)? mapping|Repository command failed|\bBazelWorkspaceStatusAction'}

java.uncaught-exception:
  - {says: '^(?:Caused by: )?(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error)\b', in: '^at [a-z]'}
  - {says: '^(?:Caused by: )?(?:java|javax|kotlinx?|androidx?|com|org)\.[\w.$]+(?:Exception|Error)\b|^\w*(?:Runtime|IllegalState|IllegalArgument|NullPointer)Exception\b'}
  - {says: 'PlatformException\(', in: '^at [a-z]'}
  - {about: 'AndroidRuntime', says: '^(?:Caused by: )?[\w.$]+(?:Exception|Error)\b'}
