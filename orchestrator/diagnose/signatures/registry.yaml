registry.duplicate-proto:
  title: Two libraries in one process register the same .proto file
  advice: Keep the generated code in one shared library, or give one side a private copy of protobuf with hidden symbols.
  rank: 90
  patterns:
    - 'File already exists in database:(?: (?P<proto>[\w./-]*\w))?'
    - 'Symbol name "(?P<symbol>[^"]+)" conflicts with the existing symbol'
    - 'Extension conflicts with extension already in database|Multiple extension registrations for type'
    - 'proto file into descriptor pool: duplicate (?:file name [(''"]?(?P<proto>[\w./-]*\w)|symbol ''(?P<symbol>[^'']+)|extension)'
    - 'A file with this name is already in the pool|File is already registered: (?P<proto>\S+)'
    - 'Conflict register for file "(?P<proto>[^"]+)"'
    - '(?:^|Invalid proto descriptor for file .*: )[\w.]+: "(?P<symbol>[\w.]+)" is already defined in file "(?P<proto>[^"]+)"'
    - 'proto: file "(?P<proto>[^"]+)" (?:is already registered|has a name conflict)'
    - 'Check failed: (?:GeneratedDatabase\(\)|generated_database_)->Add\('
  matches:
    - '[libprotobuf ERROR descriptor_database.cc:58] File already exists in database: demo/graph.proto'
    - 'E0000 00:00:1.5 7 descriptor_database.cc:633] File already exists in database: graph.proto'
    - "TypeError: Couldn't build proto file into descriptor pool: duplicate symbol 'demo.Graph'"
    - 'F0000 descriptor.cc:2236] Check failed: GeneratedDatabase()->Add(encoded_file_descriptor, size)'
    - 'onnx.AttributeProto.name: "onnx.AttributeProto.name" is already defined in file "onnx/onnx.proto".'
  misses: ['mkdir: File already exists', 'ld.lld: error: duplicate symbol: demo::Graph::Clear()']

registry.duplicate-registration:
  title: Something was registered twice in one process
  advice: The same code is linked into two libraries that load together. Link it into only one. In TensorFlow, --config=monolithic can do this to the host tools.
  advice-if:
    - evidence: 'OMP:'
      advice: Two libraries each bring an OpenMP runtime. Link both against one shared libomp, without -static-openmp. KMP_DUPLICATE_LIB_OK=TRUE only hides the conflict.
  rank: 85
  patterns:
    - '(?:check failed|Non-OK-status|what\(\):|abort message|(?-i:\bF\d*\b|FATAL)|\w(?-i:Error|Exception)\b).*(?:already (?:been )?registered|registered (?:twice|more than once|multiple times)|duplicate registration|registered already)'
    - '(?:check failed|Non-OK-status|(?-i:\bF\d*\b)).*already(?:_| )exists\b'
    - 'UnaryVariant\w+ .*already registered'
    - 'AlreadyExistsError: (?:Op with name|Another metric with the same name)|ALREADY_EXISTS: Op with name (?P<op>\w+)'
    - 'Flag ''(?P<flag>[^'']+)'' was defined (?:more than once|normally|with conflicting)|Something (?:is )?wrong with flag ''(?P<flag>[^'']+)'
    - 'Inconsistency between flag object and registration for flag ''(?P<flag>[^'']+)|DuplicateFlagError'
    - 'CommandLine Error: Option ''(?P<flag>[^'']+)'' registered more than once|inconsistency in registered CommandLine options'
    - 'Two \w+ factories (?:being )?registered|Multiple OpKernel registrations match|Registering two \w+ with name'
    - 'Key already registered with the same priority|Only a single TORCH_LIBRARY can be used to register|Tried to register an operator .* multiple times'
    - 'Duplicate registration of device factory|Double registration for (?:name|type)'
    - 'OMP: Error #15: Initializing (?P<library>[^\s,]+), but found|multiple copies of the OpenMP runtime have been linked'
    - 'Trying to register schema with name (?P<op>\w+) .*already registered'
    - 'Conflicting with a registered kernel|an object with that name is already defined|ALREADY_EXISTS: PJRT_Api already exists'
  hints: ['Cannot register 2 metrics with the same name']
  matches:
    - 'F registry.h:20] Check failed: found == nullptr: codec demo already registered'
    - "ERROR: Flag 'threads' was defined more than once (in files 'a.cc' and 'b.cc')."
    - 'ImportError: generic_type: type "Shape" is already registered!'
    - 'Schema error: Trying to register schema with name Seal (domain:  version: 1) from file a.cc line 1, but it is already registered'
    - 'LLVM ERROR: inconsistency in registered CommandLine options'
    - 'OMP: Error #15: Initializing libomp.a, but found libomp.so already initialized.'
    - 'jaxlib.xla_extension.XlaRuntimeError: ALREADY_EXISTS: PJRT_Api already exists for device type rocm'
  misses: ['E cuda_dnn.cc:9] Unable to register cuDNN factory: one has already been registered']
