onnx.bad-model:
  title: ONNX Runtime can't read the model, or has no kernel for one of its ops
  advice: Check the file with onnx.checker.check_model(path, full_check=True). If that passes, use a newer ONNX Runtime; otherwise export the model again.
  advice-if:
    - evidence: 'IR version|opset|ORT format model version'
      advice: The model is newer than this runtime. Update ONNX Runtime, or export with the opset and the IR version that it supports.
    - evidence: 'NO_SUCHFILE|File doesn''t exist|Protobuf parsing failed'
      advice: Check the path, and that the file is a whole ONNX model and not a Git LFS pointer. Its external data must lie beside it.
    - evidence: 'Could not find an implementation|Failed to find kernel'
      advice: This build has no kernel for that op with these types. Change the op's types in the model, or use the full package in place of a reduced or mobile one.
    - evidence: 'not a registered function|No Op registered'
      advice: The op is a custom one, or newer than this runtime. Register its library with the session's options, or update ONNX Runtime.
  rank: 72
  patterns:
    - 'Load model from .*failed ?:|This is an invalid model\.|(?-i:\b(?:ORT_)?(?:INVALID_PROTOBUF|INVALID_GRAPH|NO_SUCHFILE)\b)|\[(?:Shape|Type)InferenceError\]|protobuf parsing failed|onnx\S*\.ValidationError: '
    - 'Unsupported model IR version|only \*guarantees\* support for models stamped|is not a registered function/op|No Op registered for (?P<op>\w+)|ORT (?:format )?model (?:version .* is not supported|verification failed)|format model is not supported in this build'
    - 'Could not find an implementation for (?:the node )?(?P<op>\w+)|Failed to find kernel for (?P<op>[\w.]+)|Type Error: Type (?:parameter )?[(''].* of |Deserialize tensor .* failed|No graph was found in the protobuf'
    - 'Error parsing message with type ''\S*ModelProto|Failed to (?:load|parse) (?:the )?onnx model|Can''t (?:read|parse) ONNX (?:file|model)|Unsupported model type|TensorProto .* should be stored in'
    - 'Failed to load model with error: |Failed to load model because|Unknown model file format version|Model is not a valid ONNX|Missing opset in the model|Invalid tensor data type \d|Unrecognized attribute: \w+ for operator|Graph must be in single static assignment|must be topologically sorted'
    - 'Type Error: Type parameter \(|Node \(.*\) Op \(\w+\) \['
    - 'Node ?\(.*\) (?:with schema\S* )?has (?:input|output) size \d+ not in range|Required attribute ''\w+'' is missing|is not a graph input, initializer, or output of a previous node|Mismatched attribute type in|Field ''\w+'' of ''?\w+''? is required but missing|is not output of any previous nodes'
    - 'Failed to find kernel def hash'
    - 'protobuf of onnx model is too large|Unable to find kernel hash|GetFileLength for \S+ failed|Exception during initialization: filesystem error|Unsupported model_type in config|must specify opset_import|Could not find any ONNX model|(?:No such file or directory: |Error opening |File at )''?\S+(?:\.onnx|\.ort|genai_config\.json)\b|\.onnx''? (?:does not|doesn''t|should) exist|parsing ''\S*genai_config\.json'' JSON Error|While parsing node number \d|Node \[\S+\]:\(.*\) parse error'
  misses:
    - 'Load model from dense.onnx'
  hints:
    - 'Exception during initialization: .*(?:core[/\\](?:graph|optimizer|framework)|initializer)|(?-i:: 9 : NOT_IMPLEMENTED|ORT_NOT_IMPLEMENTED)|Can''t (?:load a model|create a session)'
    - '(?:Failed to load|Unable to load|Could not load|Error loading) (?:the )?(?:model|ONNX (?:model|file)).*onnx'
  unless:
    - 'system error number 13\b'
  matches:
    - '[ONNXRuntimeError] : 7 : INVALID_PROTOBUF : Load model from junk.onnx failed:Protobuf parsing failed.'
    - '[ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Could not find an implementation for Conv(11) node with name '''''
    - 'Error: failed to load model: ORT model verification failed.'
    - 'google.protobuf.message.DecodeError: Error parsing message with type ''onnx.ModelProto'''
    - 'onnx.onnx_cpp2py_export.checker.ValidationError: Unrecognized attribute: axes for operator Unsqueeze'
    - 'Error: Invalid model: Node(Resize_1) has input size 4 not in range [min=2, max=2].'
    - 'RuntimeError: Error opening models/phi3/genai_config.json'

onnx.provider-failed:
  title: An execution provider of ONNX Runtime is not set, not there, or can't start
  advice: Name the providers when you make the session, from get_available_providers(). Install only one onnxruntime package, the one that was built for this provider and this release of ROCm or CUDA.
  rank: 71
  patterns:
    - 'you are required to explicitly set the providers parameter|Failed to create (?P<provider>\w+ExecutionProvider)|(?:execution provider|provider \w+) is not (?:supported|enabled) in this build|Unknown provider (?:name|option|type)|Invalid \w+ (?:EP|provider) option'
    - 'EP Error:? (?:using|\S*onnxruntime)|was not compiled with \w+ support|but CUDA wasn''t able to be loaded|OrtSessionOptionsAppendExecutionProvider_\w+: Failed|fallback to CPU EP has been explicitly disabled'
    # It goes on with the CPU, and so only warns.
    - 'Specified provider ''(?P<provider>\w+)'' is not in available provider names'
    - 'no available backend found|Failed to (?:load|find) (?:shared library|provider).*onnxruntime_providers'
    - 'CUDA_PATH is set but CUDA wasn|as mentioned in the GPU requirements page|conflicting install between ''onnxruntime|There''s no data transfer registered for copying|--execution-providers?: invalid choice|entry point named ''OrtSessionOptionsAppendExecutionProvider|Failed to create MLModel|failed to asynchronously prepare wasm|(?:Ort::?Exception|ONNXRuntimeError).* model_builder\.cc:\d+'
  hints:
    - 'Exception during initialization: .*providers[/\\]'
    - '(?-i:\b(?:ORT_)?EP_FAIL\b)'
    - 'ONNXRuntimeError.*provider_options'
  misses:
    - 'Available providers: [''MIGraphXExecutionProvider'', ''CPUExecutionProvider'']'
  matches:
    - 'ValueError: Since ORT 1.9, you are required to explicitly set the providers parameter when instantiating InferenceSession.'
    - 'ai.onnxruntime.OrtException: Error code - ORT_INVALID_ARGUMENT - message: This binary was not compiled with NNAPI support.'
    - 'run.py: error: argument --execution-provider: invalid choice: ''cuda'' (choose from ''azure'', ''cpu'')'

onnx.tensor-mismatch:
  title: An input or an output is not what the ONNX model declares
  advice: Take the names, shapes and types from the session's inputs, and make the values match. To accept other sizes, export the model with dynamic axes.
  rank: 73
  patterns:
    - 'Got invalid dimensions for (?:input|output)|Invalid rank for (?:input|output)|Unexpected input data type\. Actual|Invalid (?:Feed Input|output|input) Name ?:|are missing from input feed|Model requires \d+ inputs\. Input Feed contains|Missing Input: \S'
    - 'tried creating tensor with negative value in shape|not enough space: expected \d|input name cannot be empty|Tensor''s size\(\d+\) does not match data length|Shape \S+ requires \d+ elements but the buffer has|Unknown input name |input ''[^'']*'' is missing in ''feeds''|Tensor element data type discovered'
    - 'Shape \[[^\]]*\],? requires \d+ elements|Supplied array is ragged|Cannot convert class \S+ to a OnnxTensor|must match product of dimensions|Missing the following inputs: |Unexpected output data type\. Actual|OrtValue shape verification failed|Input must be a list of dictionaries or a single numpy|can''t be converted to MLDataType|tensor''s data must be type of|Cannot extract Tensor<|NonMatchingDimensions\(|input tensor\[\d+\] check failed|unexpected inference input '''
  misses:
    - 'input x has rank 2'
  hints:
    - '(?:(?-i:: 2 : INVALID_ARGUMENT|ORT_INVALID_ARGUMENT)|ErrorCode:InvalidArgument).*(?:input|output|tensor|shape|dim|rank|type|feed)'
  matches:
    - '[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid rank for input: x Got: 1 Expected: 2'
    - 'what():  input name cannot be empty'
    - 'Error: Cannot extract Tensor<f32> from Tensor<i64>'

onnx.kernel-failed:
  title: An op of the ONNX model failed as it ran
  advice: Check the inputs' shapes against those that the model was exported with. If it runs with CPUExecutionProvider, the fault is the other provider's.
  rank: 39
  patterns:
    - 'Non-zero status code returned while running(?: (?P<op>\w+))?'
    - ': FAIL : Non-zero\b'
  misses:
    - 'status code returned: 0'
  hints:
    - '(?-i:: 6 : RUNTIME_EXCEPTION|ORT_RUNTIME_EXCEPTION)|ErrorCode:RuntimeException'
    - '^Status Message: \S|Shape mismatch attempting to re-use buffer|\[WebGPU\] Kernel ".*" failed|graph execute error\. Error code'
  unless:
    - 'Exception during initialization'
  matches:
    - '[ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running Add node. Name:'''''

onnx.export-failed:
  title: The model can't be exported to ONNX
  advice: Export with a higher opset or a newer exporter, or replace the op that it names.
  rank: 39
  exits: true
  patterns:
    - 'Exporting the operator ''?(?P<op>[\w:]+)''? to ONNX opset version|Unsupported(?::)? ONNX (?:export of|opset version)|Failed to export an ONNX attribute|torch\.onnx\.\S*Error: |ONNX export failed'
    - '\bmake_sure failure: '
    - 'No Adapter (?:From|To) Version \S+ for (?P<op>\w+)|Simplified ONNX model could not be validated'
  misses:
    - 'ONNX: export success'
  hints:
    - 'ONNX: export failure|Tensorflow op \[.*\] is not supported'
  unless:
    - 'is not installed!'
  matches:
    - 'RuntimeError: Exporting the operator roll to ONNX opset version 9 is not supported.'
    - 'ValueError: make_sure failure: Opset 11 required for Resize with half_pixel_centers'
    - 'AssertionError: Simplified ONNX model could not be validated'

onnx.error:
  title: ONNX Runtime reports another error
  advice: The message starts with the source file that gave up. Set the session's log_severity_level to 0 for more, and try CPUExecutionProvider alone, with graph optimisations off.
  rank: 21
  headings:
    - 'terminate called after throwing an instance of ''(?:Ort::Exception|onnxruntime::)'
  patterns:
    - 'uncaught exception of type (?:Ort::Exception|onnxruntime::)'
    - 'The (?:requested API|given) version \[\d+\] is not (?:available|supported)|is not compatible with the ONNX Runtime binary found'
    - 'Quantization parameters are not specified for param'
  hints:
    - 'ONNX Runtime Status Code: [1-9]|Encountered unknown exception in \w+\(\)'
  matches:
    - "terminate called after throwing an instance of 'Ort::Exception'\n  what():  the allocator is not set"
    - 'The given version [14] is not supported, only version 1 to 10 is supported in this build.'
    - 'ValueError: Quantization parameters are not specified for param x.'
  misses: ['} catch (const Ort::Exception& error) {']
