infra.disk-full:
  title: The disk is full
  advice: Free some space; matrix clean lists what it can remove.
  rank: 100
  infrastructure: true
  patterns: ['(?i)no space left on device|disk quota exceeded']
  matches: ['cp: error writing out.bin: No space left on device']
  misses: ['12G of space left on device']

infra.out-of-memory:
  title: The step ran out of memory
  advice: Raise resources.memory, or compile fewer files at once.
  rank: 95
  infrastructure: true
  patterns:
    - 'Killed signal terminated program|internal compiler error: Killed|unable to execute command: Killed'
    - 'virtual memory exhausted|out of memory allocating \d+ bytes|java\.lang\.OutOfMemoryError'
  matches: ['g++: fatal error: Killed signal terminated program cc1plus']
  misses: ['java -XX:+ExitOnOutOfMemoryError -jar demo.jar']

infra.rate-limit:
  title: A server refused because of too many requests
  advice: Log in to it, or fetch the file once for all cells with downloads.
  rank: 50
  infrastructure: true
  retryable: true
  patterns: ['returned error: 429|429:? Too Many Requests|toomanyrequests|(?i:rate limit exceeded)']
  matches: ['curl: (22) The requested URL returned error: 429']
  misses: ['[429 / 900] Compiling demo.cc']

infra.network:
  title: The network failed
  advice: Check the connection, the proxy (HTTPS_PROXY) and its certificate (SSL_CERT_FILE), and that the step has a network.
  rank: 48
  infrastructure: true
  retryable: true
  patterns:
    - 'Could not resolve (?:host|proxy)|Temporary failure (?:in name resolution|resolving)|UnknownHostException|Unknown host: '
    - 'curl: \((?:7|18|28|35|52|56|60)\)|CERTIFICATE_VERIFY_FAILED|returned error: 50[234]'
    - '(?i:download|fetch|unable to access|Read error).*(?:Connection (?:reset|refused)|[Tt]imed out)'
  unless: ['WARNING: Download from']
  matches: ['curl: (6) Could not resolve host: files.example']
  misses: ['test_handles_connection_reset PASSED']

infra.docker:
  title: The container engine or the image failed
  advice: matrix doctor checks the engine. An image needs bash, and must build without BuildKit.
  rank: 46
  infrastructure: true
  patterns:
    - 'Cannot connect to the Docker daemon|Error response from daemon'
    - '\[FATAL tini \(\d+\)\] exec bash failed|\(catatonit:\d+\): failed to exec'
  matches: ['[FATAL tini (7)] exec bash failed: No such file or directory']
  misses: ['Sending build context to Docker daemon']

infra.timeout:
  title: The step ran out of time
  advice: The end of the log shows where it was. Raise timeout if it was still making progress.
  infrastructure: true

infra.killed:
  title: Something else killed the step
  advice: Look for the kernel's out-of-memory killer, a restart of the engine, or someone stopping the container.
  infrastructure: true

infra.machine:
  title: This machine could not do its part
  advice: matrix doctor checks the machine and the store.
  infrastructure: true
