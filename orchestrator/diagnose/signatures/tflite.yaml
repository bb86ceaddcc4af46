tflite.missing-builtin-op:
  title: The model uses a builtin op that this library lacks
  advice: Build the library with this model among its models. If the op is newer than the runtime, use a newer TensorFlow.
  rank: 80
  patterns:
    - "Didn't find op for builtin opcode '(?P<op>\\w+)'"
    - 'Op builtin_code out of range: \d+|builtin op \d+ is newer than'
  matches: ["ERROR: Didn't find op for builtin opcode 'GELU' version '2'."]
  misses: ['registering builtin opcode GELU']

tflite.missing-flex-op:
  title: The model uses TensorFlow ops, and no Flex delegate is attached
  advice: Link and attach the Flex library, or convert the model with builtin ops only.
  rank: 82
  patterns:
    - 'Select TensorFlow op\(s\), included in the given model|Regular TensorFlow ops are not supported'
    - 'Node number \d+ \((?P<op>Flex\w+)\) failed to prepare'
  matches: ['ERROR: Node number 3 (FlexRoll) failed to prepare.']
  misses: ['INFO: Created TensorFlow Lite delegate for select TF ops.']

tflite.missing-custom-op:
  title: The model uses a custom op that is not registered
  advice: Build the op's kernel into the library, and register it under this name.
  rank: 80
  patterns: ['Encountered unresolved custom op: (?P<op>[\w-]+)']
  matches: ['ERROR: Encountered unresolved custom op: Warp.']
  misses: ['registered custom op: Warp']

tflite.bad-model:
  title: The file is not a model that this runtime can read
  advice: Check that it is a whole .tflite file, and not a Git LFS pointer, an archive or a SavedModel.
  rank: 78
  patterns:
    - "Model provided (?:has model identifier|is schema version|must have at least)"
    - '(?i)is not a valid (?:Flatbuffer (?:file|buffer)|TensorFlow Lite (?:flatbuffer|model))'
  matches: ['ERROR: The model is not a valid Flatbuffer buffer']
  misses: ['Model provided by the vision team']

tflite.wrong-output:
  title: The library runs, and computes other outputs than the reference
  advice: Compare with a passing cell's compiler and flags. If the difference is only rounding, give the model its own tolerances.
  rank: 70
  patterns: ['tflite-(?:smoke|runner): wrong output from (?P<model>[^,]+)']
  matches: ['tflite-smoke: wrong output from models/demo.tflite, main, 0: differs by up to 0.5']
  misses: ['ok models/demo.tflite, main, 0: differs by up to 1e-08']

tflite.unverified:
  title: It is not known whether the library can run the model
  advice: Smoke-test the model, or use a builder that records what it builds in.
