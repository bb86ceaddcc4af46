registry.duplicate-proto:
  title: Two libraries in one process register the same .proto file
  advice: Keep the generated code in one shared library, or give one side a private copy of protobuf with hidden symbols.
  rank: 90
  patterns: ['File already exists in database: (?P<proto>\S+)']
  matches: ['[libprotobuf ERROR descriptor_database.cc:58] File already exists in database: demo/graph.proto']
  misses: ['mkdir: File already exists']

registry.duplicate-registration:
  title: Something was registered twice in one process
  advice: The same code is linked into two libraries that load together. Link it into only one.
  rank: 85
  patterns:
    - '(?i:check failed).*already (?:registered|exists)'
    - "Flag '(?P<flag>[^']+)' was defined more than once"
  matches: ['F registry.h:20] Check failed: found == nullptr: codec demo already registered']
  misses: ['E cuda_dnn.cc:9] Unable to register cuDNN factory: one has already been registered']
