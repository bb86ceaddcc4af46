x-transfer: &transfer
  infrastructure: true
  retryable: true
  exits: true
  recovered-by: ['{{built}}', '{{downloaded}}']
  # Without their index, pip and apt say that the package doesn't exist.
  leads-to: ['\(from versions: none\)|^E: (?:Unable to locate package|Package .* has no installation candidate)']

infra.disk-full:
  title: The disk is full
  advice: Free some space; matrix clean lists what it can remove.
  rank: 100
  infrastructure: true
  patterns:
    - 'no space left on device|disk quota exceeded|\bENOSPC\b|not enough space on the disk|database or disk is full'
    - 'You don''t have enough free space in|not enough (?:disk )?space to (?:create userdata|run AVD)|does not have enough disk space|needs \d+ ?[kmg]B (?:more space )?on the \S+ filesystem'
    - 'fatal error LNK1180: |low on resource: ephemeral-storage|disk space monitor action is'
  hints: ['You are running out of disk space|write error \(disk full\?\)']
  unless: ['inotify|file watchers']
  matches:
    - 'cp: error writing out.bin: No space left on device'
    - 'OSError: [Errno 122] Disk quota exceeded'
    - 'E: You don''t have enough free space in /var/cache/apt/archives/.'
    - 'LINK : fatal error LNK1180: insufficient disk space to complete link'
  misses: ['12G of space left on device']

infra.out-of-memory:
  title: The step ran out of memory
  advice: Raise resources.memory, or compile fewer files at once.
  rank: 95
  infrastructure: true
  retryable: true
  patterns:
    - 'Killed signal terminated program|: fatal error: Killed$|internal compiler error: Killed|unable to execute command: Killed|terminated with signal 9\b|failed: \(Killed\)'
    - 'virtual memory exhausted|out of memory allocating \d+ bytes|: memory exhausted|LLVM ERROR: out of memory|(?:fatal|error)\S*:? (?:runtime: )?out of memory'
    - 'java\.lang\.OutOfMemoryError|ran out of memory and crashed|insufficient memory for the Java Runtime|Could not reserve enough space for|JVM (?:heap space is exhausted|garbage collector is thrashing)|^> (?:Java heap space|Metaspace|GC overhead limit)'
    - '^(?:[\w.]+\._?Array)?(?-i:MemoryError)\b|(?:instance of|what\(\):|exception of type|Error:) +''?(?:std::|St9)bad_alloc|JavaScript heap out of memory|memory allocation of \d+ bytes failed|DefaultCPUAllocator: (?:can''t allocate|not enough) memory'
    - 'mmap failed: Out of memory|: Cannot allocate memory(?:$|[.)''"])|\[Errno 12\] Cannot allocate memory|error=12, Cannot allocate|fatal error C1060'
    - 'Out of memory: Kill(?:ed)? process|invoked oom-killer|oom-kill:|oom[-_]kill event|Reason: +OOMKilled|"?OOMKilled"?[:=] ?true|\sOOMKilled\s+\d'
    # Of all that sends SIGKILL to a build, the kernel's out-of-memory killer is by far the likeliest.
    - '^(?-i:Killed)$|: +\d+ (?-i:Killed)(?:  |$)|\*\*\* \[.*\] (?:Killed|Error 137)$'
    - 'Failed to allocate a \d+ byte allocation|fatal error C1076|error C3859|The paging file is too small|Exception during initialization: (?:bad allocation|std::bad_alloc)'
    - 'Error: bad allocation$|insufficient memory \(attempted to allocate'
    - 'died due to signal 9\b|fatal error LNK1102: |Required array size too large|running out of JVM Metaspace|Aborted\((?:OOM|Cannot enlarge memory)|Memory\(\): could not allocate memory|Terminated due to memory issue|low on resource: memory|requires more system memory|exceeds resident system memory limit|Status Message: bad allocation|couldn''t reserve \d+ bytes of address space'
  hints:
    - 'exit (?:code|status):? 137\b|non-zero code: 137\b|\(Exit 137\)|died with <Signals\.SIGKILL|signal: 9, SIGKILL|Gradle build daemon disappeared unexpectedly'
    - '\b(?:errno|os error)[ =:]+12\b|\bENOMEM\b'
    - '\b(?:not enough|insufficient|(?:failed|unable) to allocate) (?:host |system )?memory\b'
    - 'Couldn''t allocate memory of \d|failed to allocate a buffer of size|The exit codes of the workers are \{SIGKILL'
  unless:
    - '/dev/kfd'
    - 'for input/output tensors'
  matches:
    - 'g++: fatal error: Killed signal terminated program cc1plus'
    - 'g++: internal compiler error: Killed (program cc1plus)'
    - 'collect2: fatal error: ld terminated with signal 9 [Killed]'
    - "terminate called after throwing an instance of 'std::bad_alloc'"
    - 'catastrophic error: out of memory'
    - '> Java heap space'
    - 'bash: fork: Cannot allocate memory'
    - 'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=41233.batch.'
    - 'c1xx: error C3859: Failed to create virtual memory for PCH'
    - '> Required array size too large'
    - 'gcc: fatal error: Killed'
  misses: ['java -XX:+ExitOnOutOfMemoryError -jar demo.jar', '"OOMKilled": false,', 'libdemo.so: cannot allocate memory in static TLS block']

infra.rate-limit:
  <<: *transfer
  title: A server refused because of too many requests
  advice: Log in to it, or fetch the file once for all cells with downloads.
  rank: 51
  patterns:
    - '{{http-status}}429\b'
    - '\b429\W{1,3}(?:Client Error: )?Too Many Requests|toomanyrequests|too many 429 error responses'
    - 'rate limit (?:exceeded|reached)|(?:reached|exceeded) (?:your|a|the) (?:\w+ ){0,2}rate limit'
    - 'is over its data quota'
  matches: ['curl: (22) The requested URL returned error: 429', 'Error response from daemon: toomanyrequests: You have reached your pull rate limit.']
  misses: ['[429 / 900] Compiling demo.cc']

infra.network:
  <<: *transfer
  title: The network failed
  advice: Check the connection, the proxy (HTTPS_PROXY) and its certificate (SSL_CERT_FILE), and that the step has a network.
  rank: 48
  patterns:
    - 'Could(?: not|n''t) resolve (?:host|proxy|'')|unable to resolve host address|Temporary failure (?:in name resolution|resolving)|Name or service not known|UnknownHostException|Unknown host:? ["'']?\w|getaddrinfo (?:ENOTFOUND|EAI_AGAIN|failed)|: no such host|server misbehaving'
    - 'curl: \((?:5|6|7|16|18|28|35|52|55|56|60|92)\) '
    - '{{http-status}}(?:500|502|503|504|522|524)\b|\b50[234]:? +(?:Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out)'
    - 'CERTIFICATE_VERIFY_FAILED|PKIX path building failed|SSL certificate problem|server certificate verification failed|x509: certificate|SSLHandshakeException|cannot verify \S+ certificate|Unable to establish SSL connection|gnutls_handshake\(\) failed|GnuTLS recv error|TLS handshake timeout|SSL connect error'
    - '(?:download|(?:failed|unable) to fetch \S|unable to access|Read error|Could not (?:GET|HEAD|transfer)|urlopen error|dial tcp|read tcp|Connecting to|connect to|https?://|HTTPS?ConnectionPool).*(?:Connection (?:was )?(?:reset|refused|closed|failed)|timed out|i/o timeout|Timeout exceeded|Timeout was reached|No route to host|Empty reply|unexpected EOF|Premature EOF|context deadline exceeded)'
    - 'Network is unreachable|Failed to connect to \S+ port \d+|Couldn''t connect to server$|Max retries exceeded with url|Failed to establish a new connection|CondaHTTPError: HTTP 000'
    - 'ContentLengthMismatchException|Bytes read \d+ but wanted|IncompleteRead\(|ContentTooShortError|RemoteDisconnected|Connection closed at byte \d|Failure when receiving data from the peer|Transferred a partial file'
    - '(?:SocketTimeoutException|ConnectException|SocketException|ReadTimeoutError|ConnectTimeoutError|ConnectionResetError|ConnectionRefusedError|ProxyError)[:(]|^> (?:Read|Connect) timed out|\b(?-i:ECONNRESET|ETIMEDOUT)\b'
    - 'error: RPC failed|fatal: (?:early EOF|the remote end hung up unexpectedly)|unexpected disconnect while reading sideband'
    - '(?:runner|agent)\b.* lost communication with the server'
    - 'Remote host (?:terminated the|closed connection during) handshake|fatal: unable to connect to \S+:|SSL(?:Protocol|PeerUnverified)?Exception: |Error: socket hang up|SSLError\(|ssl\.SSL\w*Error: |^status_code: (?:6|7|28|35|56|60)$'
    - 'cannot open git-upload-pack'
    - 'stream error: stream ID \d|could not download Bazel: .*(?:could not copy from|unexpected EOF|could not (?:list|fetch))'
    - 'Premature end of (?:Content-Length|chunk coded)|may not support the client''s requested TLS protocol|socket disconnected before secure TLS|IO exception while downloading manifest|remote execution capabilities: UNAVAILABLE|StatusRuntimeException: (?:UNAVAILABLE|DEADLINE_EXCEEDED)|Build Event Protocol upload failed|certificate''s owner does not match|does the network require authentication'
  hints:
    - 'Error downloading \[|Connection (?:reset by peer|timed out|refused)|(?:read|connect) timed out|Each download failed'
    - 'Time-?out (?:while )?connecting to '
  # A socket file is no network, sudo only grumbles, and wget goes on to the host's next address.
  unless:
    - 'unix://|\.sock\b|^sudo: |cannot connect to daemon|^Connecting to .*\|[0-9a-f]*:[0-9a-f:]+\|'
    - 'TCP port 55\d\d'
    - 'hipError|^adb: |:5555'
  matches:
    - 'curl: (6) Could not resolve host: files.example'
    - "fatal: unable to access 'https://git.example/a/': Failed to connect to git.example port 443: Connection timed out"
    - "Retrying (Retry(total=0)) after connection broken by 'ReadTimeoutError(\"Read timed out.\")'\nERROR: Could not find a version that satisfies the requirement demo (from versions: none)"
    - 'java.io.IOException: Unable to tunnel through proxy. Proxy returns "HTTP/1.1 503 Service Unavailable"'
    - 'error: RPC failed; curl 92 HTTP/2 stream 5 was not closed cleanly: CANCEL (err 8)'
    - 'ERROR: Failed to query remote execution capabilities: UNAVAILABLE: io exception'
  misses:
    - 'test_handles_connection_reset PASSED'
    - "curl: (28) Operation timed out\nWarning: Problem : timeout. Will retry in 1 seconds. 2 retries left."

infra.docker:
  title: The container engine or the image failed
  advice: matrix doctor checks the engine. An image needs bash.
  rank: 46
  infrastructure: true
  retryable: true
  exits: true
  patterns:
    - 'Cannot connect to the Docker daemon|(?:connect to|connect: .*) the docker (?:daemon|API)|Error response from daemon|Cannot connect to Podman|error during connect: '
    - 'docker\.errors\.\w+: |Error while fetching server API version|failed to start daemon: |docker: (?:command )?not found'
    - 'invalid reference format|pull access denied|manifest (?:for \S+ not found|unknown)|no matching manifest for|failed to resolve source metadata for|No such image: '
    - 'OCI runtime (?:create|exec|start) failed|failed to create (?:shim )?task|error waiting for container: |failed to register layer|ImagePullBackOff|ErrImagePull'
    - '\[FATAL tini \(\d+\)\] exec \S+ failed|\(catatonit:\d+\): failed to exec'
    - 'no match for platform in manifest|the input device is not a TTY|cannot setup namespace using|rpc error: .*(?:/var/lib/docker/|content digest sha256)'
  # Scripts remove what may not be there.
  unless: ['No such container|No such network|no such volume']
  matches:
    - '[FATAL tini (7)] exec bash failed: No such file or directory'
    - 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?'
    - 'the input device is not a TTY'
  misses: ['Sending build context to Docker daemon', "Unable to find image 'debian:12' locally"]

infra.timeout:
  title: The step ran out of time
  advice: The end of the log shows where it was. Raise timeout if it was still making progress.
  rank: 44
  infrastructure: true
  patterns:
    - 'has exceeded the maximum execution time|The (?:action|step) .*has timed out after|ran longer than the maximum time of'
    - 'execution took longer than \S+|Build timed out \(after|Timeout has been exceeded|Too long with no output|No output has been received in the last|The job exceeded the maximum time limit|DUE TO TIME LIMIT'
    - 'did not (?:finish|complete) (?:before|within) .*\btime-?out\b'
    - '(?-i:\bTIMEOUT) in (?:\d+ out of \d+ in )?[\d.]+s|^-- Test timed out at|\*\*\*Timeout +[\d.]+ sec|^\d+ - \S+ \(Timeout\)|Failed: Timeout (?:>|\(>)'
    - 'TimeoutExpired: Command|timeout: sending signal \w+ to command|\*\*\* \[.*\] Error 124$|CPU time limit exceeded|^Error in fail: Timed out'
    - '^(?:\W*error\W+)?(?:the )?(?:job|step|build|command|task|process|test) (?:has )?timed out'
    - 'Watchdog caught collective operation timeout'
  hints: ['exit (?:code|status):? 124\b|\btimed out after \d']
  unless: ['curl: |https?://']
  matches:
    - 'The job running on runner r1 has exceeded the maximum execution time of 360 minutes.'
    - '//demo:test   TIMEOUT in 300.1s'
    - 'ERROR: Job failed: execution took longer than 1h0m0s seconds'
    - 'timeout: sending signal TERM to command ''bazel'''
    - 'Build timed out (after 180 minutes). Marking the build as aborted.'
  misses: ['bazel test --test_timeout=300 //demo:test', 'Test timeout computed to be: 1500']

infra.killed:
  title: Something else killed the step
  advice: Look for the kernel's out-of-memory killer, a restart of the engine, or someone stopping the container.
  rank: 43
  infrastructure: true
  retryable: true
  patterns:
    - 'The runner has received a shutdown signal'
    - 'We stopped hearing from agent|Bazel caught (?:terminate|interrupt) signal|\*\*\* \[.*\] (?:Terminated|Interrupt)$|build stopped: interrupted by user'
  matches:
    - '##[error]The runner has received a shutdown signal.'
    - 'make: *** [Makefile:130: all] Terminated'
  misses: ['installing a handler for the shutdown signal']

infra.worker-lost:
  title: The worker died, froze or was cut off
  advice: Look at that machine's log. If this job takes down every worker, declare its memory under resources.
  infrastructure: true
  retryable: true

infra.scheduler-lost:
  title: The cluster's scheduler no longer answers
  advice: Start it again, and repeat the command. Within their lease, the workers' jobs go on and are taken up again.
  infrastructure: true

infra.denied:
  title: A server or a proxy refused access to a download
  advice: Check the credentials, and whether a signed address has expired. Some servers also answer so for a file that they don't have.
  infrastructure: true
  rank: 47
  exits: true
  recovered-by: ['{{built}}', '{{downloaded}}', '\btrying (?:the )?(?:next|another|mirror)']
  patterns:
    - '(?:returned error:|GET returned|Received status code|HTTP Error|response code:) 40[137]\b|\b40[13] Client Error|Permission denied \(publickey|fatal: (?:Authentication failed for|could not read Username for)'
    - '^Host key verification failed|Support for password authentication was removed|remote execution capabilities: (?:PERMISSION_DENIED|UNAUTHENTICATED)|Failed to init auth credentials|CondaToS\w+Error'
  misses:
    - '[403 / 900] Compiling demo.cc'
  matches:
    - 'curl: (22) The requested URL returned error: 403'
    - 'Host key verification failed.'

infra.shard-missing:
  title: The shard with this cell never arrived
  advice: Run that shard again, and merge anew. Its runner may have been cancelled, or have run out of time.
  infrastructure: true

infra.machine:
  title: This machine could not do its part
  advice: matrix doctor checks the machine and the store.
  infrastructure: true

infra.other:
  title: Something that the step depends on failed
  advice: The evidence has the step's own words for it. Check that service or device, and run again.
  infrastructure: true
  retryable: true
