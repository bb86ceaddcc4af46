tflite.missing-builtin-op:
  title: The model uses a builtin op that this library lacks
  advice: Build the library with this model among its models. If the op is newer than the runtime, use a newer TensorFlow.
  advice-if:
    - evidence: 'builtin_code out|version ''|is newer than'
      advice: The model is newer than the runtime, or a selective build left the op out. Use a runtime at least as new as the converter, or an older converter. matrix inspect LIBRARY --model MODEL.tflite checks a pair.
  rank: 80
  patterns:
    - 'Didn\\?''t find op for builtin opcode(?: \\?''(?P<op>\w+))?'
    - 'Op builtin_code out (?:of|or) range|builtin op \d+ is newer than'
    - 'Failed to get registration from op code +(?-i:(?P<op>[ABD-Z]\w+|C[A-TV-Z]\w+|CUMSUM))'
    - 'Couldn''t register builtin op #\d+, resolver size'
  matches:
    - "ERROR: Didn't find op for builtin opcode 'GELU' version '2'."
    - 'ValueError: Op builtin_code out of range: 300. Are you using old TFLite binary with newer model?'
    - 'Failed to get registration from op code SHAPE'
    - 'Couldn''t register builtin op #22, resolver size is too small (4).'
  misses: ['registering builtin opcode GELU']

tflite.missing-flex-op:
  title: The model uses TensorFlow ops that no attached Flex delegate has
  advice: Add the Flex library, tensorflow-lite-select-tf-ops on Android, or convert the model with builtin ops only. matrix init aar --model MODEL.tflite writes a build of a small one for your models.
  advice-if:
    - context: 'tflite_runtime|ai_edge_litert'
      advice: That Python package has no Flex delegate. Use tf.lite.Interpreter from TensorFlow's wheel, up to 2.18, or convert the model with builtin ops only.
    - evidence: 'not registered|No OpKernel|No registered'
      advice: The Flex library was built without this op or type. Build it with this model among its models; matrix inspect LIBRARY --model MODEL.tflite checks a pair.
  rank: 82
  patterns:
    - 'Select TensorFlow op\(s\), included in the given model|Regular TensorFlow ops are not supported'
    - 'Make sure you (?:apply/link|invoke) the Flex delegate before inference'
    - 'Node number \d+ \((?P<op>Flex[a-z0-9]+)\) failed to prepare'
    - '(?:unresolved custom op:|find custom op for name) ''?(?-i:(?P<op>Flex[A-Z]\w*))'
    - '(?:Op type not registered|No OpKernel was registered to support Op) ''(?P<op>\w+)|No registered ''(?P<op>\w+)'' OpKernel for '
    - 'Node number \d+ \(TfLiteFlexDelegate\) failed to prepare'
  # Full TensorFlow says the same of an op that it lacks.
  unless: ['errors_impl\.|\bGPU''? devices']
  matches:
    - 'ERROR: Node number 3 (FlexRoll) failed to prepare.'
    - "E tflite: Op type not registered 'Roll' in binary running on localhost."
    - "ERROR: No registered 'Roll' OpKernel for 'CPU' devices compatible with node {{node Roll}}"
  misses: ['INFO: Created TensorFlow Lite delegate for select TF ops.']

tflite.unsupported-flex-op:
  title: The model uses a TensorFlow op that no selective Flex library can have
  advice: The line says why. Change the model so that it needs another op or other types, or build the op in as a custom one.
  rank: 82
  patterns:
    - 'error: no Flex kernel for (?P<op>Flex\w+)'
    - 'list_flex_ops\.cc:\d+\] (?:Failed to find kernel class for op: |Op )(?P<op>\w+)'
  matches:
    - 'error: no Flex kernel for FlexErf with T=int8 of a.tflite: TensorFlow has none for the CPU and these types'
    - 'F tensorflow/lite/tools/list_flex_ops.cc:74] Failed to find kernel class for op: Roll'
  misses: ['FlexErf with T=float32 of a.tflite: UnaryOp<CPUDevice, functor::erf<float>>']

tflite.missing-custom-op:
  title: The model uses a custom op that is not registered
  advice: Build the op's kernel into the library, and register it under this name.
  advice-if:
    - op: '^(?:Tensor(?:List|Array)\w+|\w+V[23]|Erf|Conv3D|Roll|Size|RandomStandardNormal|RandomUniform|Enter|Exit|Merge|Switch|LoopCond|AudioSpectrogram|Mfcc|DecodeWav|ExtractImagePatches|Einsum|Cumsum|Softplus)$'
      advice: This is a TensorFlow op that allow_custom_ops let through. Convert the model with SELECT_TF_OPS instead, and add the Flex library.
    - op: '^edgetpu'
      advice: The model was compiled for the Edge TPU. Load its delegate, libedgetpu, or use the model as it was before that.
  rank: 80
  patterns:
    - 'Encountered (?:an )?unresolved custom op(?:: (?P<op>[\w>:-]*\w))?'
    - 'Didn\\?''t find custom op for name \\?''(?P<op>[^''\\]+)'
    - 'Failed to get registration from op code +CUSTOM|Operator with CUSTOM builtin_code has no custom_code'
  matches: ['ERROR: Encountered unresolved custom op: Warp.', "Didn't find custom op for name 'Warp' with version 1"]
  misses: ['registered custom op: Warp', 'ERROR: Encountered unresolved custom op: FlexRoll.']

tflite.bad-model:
  title: The runtime can't open the model, or can't read it
  advice: Check that it is a whole .tflite file, and not a Git LFS pointer, an archive or a SavedModel. An unsupported type means a model newer than the runtime.
  advice-if:
    - evidence: 'Could not open|FileNotFound'
      advice: There is no file at that path. Check its spelling and the working folder; on Android, the path of an asset starts below assets/.
    - evidence: 'probably compressed'
      advice: A compressed asset can't be mapped. Add noCompress 'tflite' to the module's androidResources.
  rank: 78
  patterns:
    - 'Model provided (?:has model identifier|is schema version|must have at least)'
    - '(?:is not|isn''t|does not encode|not) a valid (?:Flatbuffer (?:file|buffer|model)|flatbuffer\b|(?:TensorFlow ?Lite|TFLite|LiteRT) (?:flatbuffer|model))'
    - 'Mmap of ''[^'']*'' (?:at offset ''\d+'' )?failed|Could not open ''[^'']*\.(?:tf)?lite''|Failed to mmap model'
    - 'Model ByteBuffer should be either a MappedByteBuffer|No (?:subgraphs?|buffers) in the model|Null pointer passed in as model'
    - 'Tensor \d+ (?:is invalidly specified in schema|specifies out of range buffer)|Missing registration for opcode_index'
    - 'Invalid tensor index \d+ in \w+\. The subgraph has|Constant buffer \d+ specified an out of range offset'
    - 'flatbuffer (?:model )?verification failed|Failed to verify (?:the )?(?:flatbuffer|model)|Invalid flatbuffer format'
    - 'Unsupported data type \d+ in tensor|Tensor \d+ has invalid \w+ parameters|Custom Option Offset for opcode_index|NULL SignatureDef in the model'
    - '\[(?:model_load|flatbuffer_to_litert)\.cc:\d+\] (?:Operator code index|Element type|Signature does not|Invalid)|(?:^|: |\] )Invalid flatbuffer$|Failed to build flatbuffer model'
    - '^ValueError: Could not open ''|^ERROR: Could not open ''[^'']*''\.|FileNotFoundException: \S+\.(?:tf)?lite\b|This file can not be opened as a file descriptor; it is probably compressed'
    - 'Error building tflite model|Unable to open zip archive|Failed to (?:read|load|open|parse|build) (?:the )?(?:tflite|litert(?:-lm)?) (?:model|file)'
    - 'open\(\) failed: \S+\.(?:tflite|task|litertlm)\b|(?:Unable|Failed) to open file at \S+\.(?:tflite|task)\b'
    - 'LLM model file is null|model (?:file|buffer|asset) (?:is|was) (?:null|empty)|ExternalFile must specify at least one of'
    - 'Did not get operators or tensors in subgraph|non-null scale but null zero_point|buffer is not 4-bytes aligned|Invalid magic number\. Expected ''?LITERTLM|TF_LITE_[A-Z_]+ not found in the model|Failed to load the (?:given model|model file with name)|armnn::ParseException|Armnn Error: Failed to parse|(?:Found too many dimensions in the input array of|Input array not provided for) operation '''
    - '(?:Unable to load asset: |Can''t find file: |No file with name: |No such file or directory: |Failed to fetch model: )["'']?\S+\.(?:tflite|task|litertlm)\b'
    - 'Can''t parse \S+\.tflite as '
  hints:
    - 'Failed to load model from (?:file|buffer)|Unable to create model from buffer|The model allocation is null/empty'
    - 'Unable to create model from file|Contents of \S+ does not encode'
    - 'Internal error: Cannot create interpreter: \S'
    - '(?:Failed to load|Unable to load|Could not load|Error loading) (?:the )?(?:TFLite model|TensorFlow ?Lite model|model.*\.tflite)'
    - 'model (?:file )?version .* is incompatible with'
  matches:
    - 'ERROR: The model is not a valid Flatbuffer buffer'
    - 'ValueError: Model provided has model identifier ''ion '', should be ''TFL3'''
    - 'Failed to mmap model mobilenet.tflite'
    - 'ERROR: No subgraph in the model.'
    - 'ERROR: Missing registration for opcode_index 3'
    - 'ERROR: Constant buffer 214 specified an out of range offset.'
    - 'ValueError: Unsupported data type 14 in tensor'
    - 'java.io.FileNotFoundException: detect.tflite'
    - 'RuntimeError: Unable to open zip archive.'
    - 'RuntimeError: Unable to open file at /app/hand_landmarker.task, errno=22'
    - 'ValueError: ExternalFile must specify at least one of ''file_content'', ''file_name'', ''file_pointer_meta'' or ''file_descriptor_meta''.'
    - 'ERROR: The supplied buffer is not 4-bytes aligned'
    - 'Can''t find file: mediapipe/modules/palm_detection/palm_detection_full.tflite'
  misses: ['Model provided by the vision team']

tflite.wrong-output:
  title: The library runs, and computes other outputs than the reference
  advice: Compare with a passing cell's compiler and flags. If the difference is only rounding, give the model its own tolerances.
  rank: 70
  patterns: ['(?:tflite-smoke|tflite-runner|android-smoke): wrong output from (?P<model>[^,]+)']
  matches: ['tflite-smoke: wrong output from models/demo.tflite, main, 0: differs by up to 0.5']
  misses: ['ok models/demo.tflite, main, 0: differs by up to 1e-08']

tflite.unverified:
  title: It is not known whether the library can run the model
  advice: Smoke-test the model, or use a builder that records what it builds in.

tflite.delegate-failed:
  title: A delegate refuses the model or the device
  advice: Catch the error and run without the delegate, since support differs between devices. If the line names an op, change that op or its shapes in the model, or try a newer runtime.
  advice-if:
    - evidence: 'static-sized tensors'
      advice: Convert the model with fixed input shapes, the batch size included, or run it without the delegate.
    - evidence: 'libOpenCL|OpenCL library'
      advice: Declare OpenCL in the manifest's application, with <uses-native-library android:name="libOpenCL.so" android:required="false"/>. It can't be shipped. Where a device has none, run without the delegate.
    - evidence: 'same thread'
      advice: Create and use the GPU delegate on one thread.
    - evidence: 'load delegate from'
      advice: The delegate's library is missing, or found no device. Check that it is installed for this runtime's version, and that this user may open the device.
  rank: 77
  patterns:
    - 'Failed to apply delegate: \S|TfLite\w*Delegate\w* (?:Init|Prepare|Invoke): \S|Attempting to use a delegate that only supports static-sized tensors'
    - 'Node number \d+ \((?P<delegate>\w*Delegate\w*|LITERT_\w+)\) failed to (?:prepare|invoke)|NN API returned error |Failed to load delegate from|GpuDelegate must run on the same thread'
    - 'Failed to (?:apply (?:the default TensorFlow Lite|\w+) delegate|modify graph with delegate|(?:create|setup|reshape) XNNPACK runtime|create \w+ delegate|delegate \w+ node)|XNNPack delegate failed to|ModifyGraphWithDelegate (?:is disallowed|failed)'
    - '(?:Failed to|Unable to|Could not|Cannot) (?:initialize|create|load|apply) (?:the )?(?:TFLite )?(?:GPU|NNAPI|Hexagon|QNN|Core ?ML|Metal|XNNPACK|external) delegate|(?-i:ANEURALNETWORKS_(?:BAD_DATA|OP_FAILED|OUT_OF_MEMORY|UNAVAILABLE_DEVICE))|GpuDelegate (?:Prepare|Init|Invoke): \S'
    - 'Error in device opening \(|No Edge ?TPU (?:device |was )?detected|Failed to open device /dev/apex'
    - 'when preparing the network workloads'
    - 'Failed to open device \[Apex'
    - 'Failed to fetch Hexagon NN version|Hexagon Delegate is not supported'
    - 'RET_CHECK failure .*(?:ModifyGraphWithDelegate|inference_calculator_(?:gl|metal))'
    - 'Node number \d+ \((?P<delegate>\w+ Delegate)\) failed to|doesn''t support Hexagon DSP|hexagon_nn_\w+ failed|Failed to load skel|Failed to retrieve TPU context|Package requires runtime version|USB transfer error \d|HIB Error\. hib_error_status|Failed to initialize Dispatch API|ModifyGraphWithDelegate\(\) failed|GPU processing is disabled in build flags|CoreMl Kernel was not initialized'
  hints:
    - 'Failed to apply delegate|Restored original execution plan after delegate application failure|Error applying delegate|GPU is not supported on this device'
    - 'Failed to build program executable|\[GL_(?:INVALID|OUT_OF)\w+\]: '
    - 'Can not (?:open|find) OpenCL library on this device'
  unless:
    - 'TfLiteFlexDelegate'
    - 'external delegate from .*library "[^"]*" not found'
    - '\(while executing ''\w+'' via Eager'
    - 'OrtException|ONNXRuntimeError'
  misses:
    - "ERROR: Following operations are not supported by GPU delegate:\nGATHER: Operation is not supported.\n90 operations will run on the GPU, and the remaining 2 operations will run on the CPU."
  matches:
    - 'ERROR: TfLiteGpuDelegate Init: SLICE: Output batch don''t match'
    - 'RuntimeError: XNNPack delegate failed to reshape runtimeNode number 2 (TfLiteXNNPackDelegate) failed to prepare.'
    - 'RuntimeError: No Edge TPU device detected!'
    - 'ERROR: Failed to retrieve TPU context.'

tflite.kernel-failed:
  title: A kernel refuses its tensors
  advice: The line is the kernel's own check. Compare the inputs' shapes, types and values with the model's. A model with fixed shapes inside can't be resized, and has to be converted again.
  rank: 72
  patterns:
    - '\.\w+:\d+ \S.*(?: was not true\.| != .*\(\S+ != \S+\)| not near .*\(|is unsupported by op)'
    - 'Node number \d+ \((?P<op>[\w.:>-]+)\) failed to (?:prepare|invoke)|Node (?P<op>\w+) \(number \d+f?\) failed to (?:prepare|invoke)|Given shapes, .* are not broadcastable|gather(?:_nd)? index out of bounds'
    - '(?-i:Type ''?(?:FLOAT|U?INT|BOOL|STRING|COMPLEX)\d*''?) .*not (?:currently )?supported|Hybrid models are not supported on TFLite Micro|Arena size is too small for|Failed to resize buffer\. Requested'
    - 'Failed to allocate (?:tail|temp) memory\. Requested|Failed to allocate memory for (?:node_and_registrations|context->)'
    - '\(while executing ''(?P<op>\w+)'' via'
    - 'BytesRequired number of \w+ overflowed|Failed to allocate memory for input/output tensors'
  hints:
    - 'Internal error: (?:Unexpected failure when preparing tensor allocations|Failed to run on the given Interpreter)|AllocateTensors\(\) failed|Failed to allocate tensors|Invoke called on model that is not (?:ready|consistent)'
    - 'Attempting to resize (?:a fixed-size tensor|dimension \d)'
    - 'reference to internal data$|Invoke\(\) called after initialization failed|Must call allocateTensors|TensorFlowLite operation failed|compiled_model\.cc:\d+\] Failed to invoke|Embedding Lookup: index out of bounds|is unsupported by op \w|Cannot allocate memory for the interpreter|Input is too long for the model to process|PlatformException\(Failed to run model'
  misses:
    - 'tensorflow/lite/kernels/reshape.cc:92:3: warning: unused variable ''size'''
  unless:
    - 'during calibration'
  matches:
    - 'ERROR: tensorflow/lite/kernels/reshape.cc:92 num_input_elements != num_output_elements (8 != 4)'
    - 'ERROR: Node number 3 (GATHER) failed to invoke.'
    - 'Type FLOAT32 (1) not supported.'
    - 'Failed to allocate tail memory. Requested: 1024, available 416, missing: 608'
    - 'Error: TFLite: Failed to allocate memory for input/output tensors! Status: error'

tflite.tensor-mismatch:
  title: A buffer doesn't fit its tensor
  advice: Take the shape and the type from the interpreter's tensor, and make the buffer match. A size that is off by a factor of four is bytes against floats.
  rank: 73
  patterns:
    - 'Cannot (?:copy|convert) (?:to|from|between) a TensorFlowLite (?:tensor|buffer)|DataType error: cannot resolve DataType of|Cannot set tensor: |Input tensor \d+ lacks data'
    - 'Invalid (?:input|output) Tensor index|Input error: (?:Inputs should not be|Outputs should not be|.* is not a valid name for any)|Failed to get input dimensions\. \d+-th input should have'
    - 'The size of byte buffer and the shape do not match|Output object shape mismatch|Provided data count \d+ must match the required count|Label number \d+ mismatch the shape'
    - 'Tensor data is null\. Run allocate_tensors|Invalid tensor index \d+ exceeds|TensorBuffer does not support data type|Invalid (?:input|output) tensor (?:name|index)|Cannot (?:get|resize) tensor: |Input Tensor.* (?:has|with) (?:invalid|wrong|unexpected) (?:shape|type|dim)|The shape of a \w+ image should be'
    - 'Cannot convert an? TensorFlowLite tensor|Shape of output target .* does not match|of input data does not match with the DataType|\d-th input dimension should be|Input Buffer size .* does not match the Input Tensor'
    - 'Invalid (?:Input name \(\S+\) for|number of inputs provided for running a) SignatureDef|Invalid signature_key provided|Input tensor shape mismatch: |array to be loaded does not match the specified shape|Cannot find an axis to label|Mismatched lengths \(\d+ and \d+\) in dimension'
  misses:
    - 'copying to a TensorFlowLite tensor'
  matches:
    - 'ValueError: Cannot set tensor: Dimension mismatch. Got 2 but expected 1 for dimension 0 of input 0.'
    - 'java.lang.IllegalArgumentException: Cannot copy to a TensorFlowLite tensor (x) with 16 bytes from a Java Buffer with 4 bytes.'
    - 'java.lang.IllegalArgumentException: Invalid output Tensor index: 1'
    - 'java.lang.IllegalArgumentException: Label number 6 mismatch the shape on axis 1'
    - 'java.lang.IllegalArgumentException: Shape of output target [1, 10] does not match with the shape of the Tensor [1, 1001].'
    - 'ValueError: Invalid signature_key provided.'

tflite.missing-metadata:
  title: The Task library can't use this model, or its metadata
  advice: Add metadata with the tflite-support package's writer for this task, with normalisation and labels. If the model's outputs are not those of the task, use the plain Interpreter.
  rank: 74
  patterns:
    - 'is missing TensorMetadata|requires specifying NormalizationOptions metadata|does not contain (?:model |any )?metadata|Models are assumed to have (?:the ModelMetadata|a single)|No associated file with name|Could not find model metadata'
    - 'Mobile SSD models are expected to have exactly|Mismatch between number of (?:output|input) tensors .* metadata|Mismatch between number of labels|Output tensor .* is expected to have \d.* dimensions'
    - '(?:Only|The model must have) \d?D? ?tensors in BHWD layout|The input tensor should have dimensions 1 x height|expects? \d+ (?:input|output) tensors?, found|Metadata schema version.*not (?:supported|compatible)|minimum parser version'
    - 'model does not contain associated files'
    - 'Unexpected number of (?:dimensions|(?:input|output) tensors)\b.*(?:output|input) index|MlKitException: Failed to initialize \w+\. .*(?:tensor|dimension|metadata)'
  misses:
    - 'writing TensorMetadata'
  hints:
    - 'Error occurred when initializing \w+(?:Detector|Classifier|Segmenter|Embedder|Searcher|Answerer): '
  unless:
    - 'AllocateTensors|delegate'
  matches:
    - 'Error occurred when initializing ObjectDetector: Input tensor has type kTfLiteFloat32: it requires specifying NormalizationOptions metadata to preprocess input images.'
    - 'Error occurred when initializing ObjectDetector: Mobile SSD models are expected to have exactly 4 outputs, found 1'
    - 'java.lang.IllegalStateException: This model does not contain associated files, and is not a Zip file.'

tflite.conversion-failed:
  title: The converter can't turn the model into TensorFlow Lite's ops
  advice: Look for the op that it names. Give the model fixed input shapes, replace that op, or try a newer converter.
  advice-if:
    - evidence: 'nor a flex op|TF Select|SELECT_TF_OPS|TensorList|not supported by the standard'
      advice: Add tf.lite.OpsSet.SELECT_TF_OPS to the converter's supported_ops, and ship the Flex library. matrix init aar --model MODEL.tflite writes a build of a small one.
  rank: 39
  exits: true
  patterns:
    - '''(?P<op>[\w.]+)'' op is neither a custom op nor a flex op|Some ops (?:in the model are custom ops|are not supported by the native TFLite runtime)|Some of the operators in the model are not supported by the standard'
    - 'error: (?:failed to legalize operation ''(?P<op>tfl?\.\w+)|''(?P<op>tfl?\.\w+)'' op )|Quantization not yet supported for op'
    - 'Converting unsupported operation: .*error|None is only supported in the 1st dimension|is not an? (?:valid )?input array|is lacking min/max data|requires element_shape to be static|The inference_input_type and inference_output_type must be|representative_dataset is required|Only support(?:s)? (?:a single|at least one) (?:signature|ConcreteFunction)'
    # Whatever stops the old converter.
    - '(?-i:\bF\d* )(?:\S+ +){0,2}\S*lite/toco/\S+:\d+\] |Max and min for dynamic tensors should be recorded|Invalid tensors ''.*'' were found|Provide an input shape for input array'
    - 'operators for which you will need custom implementations'
    - 'Model resulted in Nan value during calibration'
    - '^(?:loc\(.*\): )?error: illegal scale'
    - 'Check failed: .*toco_flags|^TOCO from pip install is'
    - ': error: loc\((?:callsite|fused|")|(?:\.py:\d+:[01]|<unknown>:0): error: (?:.*tensor<|''tfl?\.)'
    - 'error: failed while converting: |Ops that (?:can be supported by the flex runtime|need custom implementation)'
    - '^loc\((?:callsite|fused|").*\): error: '
    - 'can only convert a single ConcreteFunction|std_dev and mean must be defined|''quantized_input_stats'' flag must be|Quantization (?:input stats are not available|to 16x8-bit not yet supported)|Invalid quantization params for op|Mismatch between number of weight maxs|Please freeze the graph using|doesn''t support control flow ops|Initial model input type must be|Unsupported output type \w+ for output tensor'
    - '^Internal compiler error\. Aborting|^Model not quantized$|^Compilation failed: Model failed in Tflite|Edge TPU: export failure|BackendIsNotSupposedToImplementIt|Lowering not found: |^ERROR: \w+ OP is not yet implemented'
    - 'edgetpu_compiler: line \d+: +\d+ (?:Segmentation fault|Aborted)'
  hints:
    - 'ConverterError\b|Could not translate MLIR to FlatBuffer|TOCO failed'
    - '(?:Failed to convert|Conversion failed|export failure).*(?:tflite|TensorFlow Lite)|TensorFlow Lite: export failure|Converting unsupported operation'
    - '^TensorFlow (?:saved_?model|GraphDef):? export failure'
    - '^loc\(callsite\('
  misses:
    - 'Summary on the non-converted ops:'
  leads-to:
    - '^Fatal Python error: Aborted'
  matches:
    - '<unknown>:0: error: loc("roll"): ''tf.Roll'' op is neither a custom op nor a flex op'
    - '/venv/loader.py:9:0: error: operand type ''tensor<1xf32>'' is odd'
    - 'RuntimeError: Quantization not yet supported for op: ''EXP''.'
    - 'ValueError: Only support at least one signature key.'
    - 'ValueError: Provide an input shape for input array ''input''.'
    - 'ValueError: Please freeze the graph using freeze_graph.py.'
    - 'Model not quantized'

tflite.interpreter-failed:
  title: No interpreter could be made, and the line doesn't say why
  advice: The runtime logs the reason just before, to stderr or to logcat under the tag tflite. It is most often an op that the library lacks; matrix inspect LIBRARY --model MODEL.tflite checks that.
  rank: 11

tflite.runtime-version:
  title: The model asks for a newer runtime
  advice: No runtime enforces min_runtime_version, but the converter expects a fix or a feature of that release. Compare the outputs, or upgrade.
