test.failed:
  title: Tests failed
  advice: Run the named tests alone, and compare with a cell in which they pass. To excuse a known failure, name its tests under 'test' in an expect entry.
  rank: 32
  patterns:
    # ctest. A line with a `result` says nothing more, so it doesn't matter which of those comes first.
    - '\bTest +#\d+: (?P<test>.+?) \.*(?:Subprocess \w+)?\*\*\*(?P<result>Failed|Exception|Timeout)'
    - '\bTest +#\d+: (?P<test>.+?) \.*\*\*\*(?P<result>Not Run) +\d'
    - '^\d+ - (?P<test>.+) \((?:Failed|SEGFAULT|Timeout|Not Run|ILLEGAL|NUMERICAL|OTHER_FAULT|BAD_COMMAND)\)'
    - '^\d+ - (?P<test>.+) \((?:Subprocess|Child) (?:aborted|killed|terminated)\)'
    - '% tests passed, (?P<count>[1-9]\d*) tests? failed out of'
    # gtest, and MIGraphX's own runner
    - '\[  FAILED  \] (?:(?P<count>\d+) tests?\b|(?P<test>[^\s,]+))'
    # pytest
    - '^(?-i:FAILED|ERROR) (?:[^\s:]*/)?(?P<test>[^\s:/]+\.py::.+?)(?: - .*)?$'
    - '^=* ?(?P<count>[1-9]\d*)(?: failed in | failed, .* in )[\d.]+s'
    - '^=* ?(?:\d+ \w+, )*(?P<count>[1-9]\d* errors?) in [\d.]+s'
    # JUnit: alone or on a device, under Gradle, and under Maven
    - '^(?:1|2|3|4|5|6|7|8|9)\) (?P<test>test\w*\((?:\w+\.)+\w+\))$|^Tests run: \d+, +Failures: (?P<count>[1-9]\d*)|^Error in (?P<test>\w+\((?:\w+\.)+\w+\)):$'
    - '^(?P<test>[\w.$]+ > .+?) ?(?:\[[^\]]*\] ?)? (?-i:FAILED)$|^\d+ tests completed, (?P<count>[1-9]\d*) failed'
    - '^\[ERROR\] (?P<test>[\w.$()]+) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!'
    # unittest, Bazel, Go, Cargo and TAP
    - '^FAIL: (?P<test>\w+ \([\w.]+\).*)$|^ERROR: (?P<test>\w+ \(\w+\.[\w.]+\).*)$'
    - '^(?P<test>@?\S*//\S+) +(?:\(cached\) )?(?-i:FAILED|TIMEOUT)(?: in |$)|^(?-i:FAIL): (?P<test>@?\S*//\S+) \(.*see \S'
    - '^--- FAIL: (?P<test>\S+)'
    - '^test (?P<test>\S+) \.\.\. FAILED$'
    - '^not ok \d+ (?:- )?(?P<test>[^#]+)$'
    # Other runners
    - '^(?-i:FAIL(?:URE|ED)?): +(?P<test>test[\w.:-]+)$|^test cases: .*\| +(?P<count>[1-9]\d*) failed|^Tests: +(?P<count>[1-9]\d*) failed|^Test Case ''(?P<test>[^'']+)'' failed'
    - '^\d+/\d+ (?P<test>\S.*?) *(?-i: FAIL  | TIMEOUT  ) *[\d.]+s'
    - '^\S*?(?P<test>[^\s:/]+\.py::\S+) (?-i:FAILED)\b'
    - '^(?:\[ERROR\] )?Tests run: \d+, Failures: \d+, Errors: [1-9]'
  hints:
    - 'There were failing tests|There are test failures|^FAILURES!!!'
    - '^(?-i:FAILED): (?P<count>[1-9]\d*) errors$'
    - '^FAILED \((?:failures|errors)=|^Errors while running CTest|^\d+ FAILED TESTS?$|SOME TESTS FAILED|\.(?:cc|cpp|cu|hip):\d+: Failure$|^(?:\d+ )?tests? failed[:.!]'
    - '^\*+ TEST ''[^'']+'' FAILED|^(?-i:FAIL): \S+ :: \S|Test command failed: |^\S+\.py::\S+ - AssertionError|Tensor-likes are not close|: check .* has failed \['
  misses:
    - '100% tests passed, 0 tests failed out of 4'
    - 'Tests run: 4,  Failures: 0'
  matches:
    - '[  FAILED  ] Gather.Rank3 (4 ms)'
    - 'FAILED tests/test_ops.py::test_gather - AssertionError: 1 != 2'
    - 'org.example.OpsTest > gathers[Pixel_6(AVD) - 14] FAILED'
    - 'Tests run: 4, Failures: 0, Errors: 3, Skipped: 0'
    - '1 - onnxruntime_test_all (Failed)'
    - 'FAIL: //demo:run_test (see /out/testlogs/demo/run_test/test.log)'
    - '//demo:run_test   FAILED'
