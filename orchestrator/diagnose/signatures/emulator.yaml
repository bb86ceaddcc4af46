emulator.unavailable:
  title: No device or emulator was ready
  advice: Check that adb devices lists the device. For an emulator, check that its system image is installed, run emulator -accel-check, and give it longer to boot.
  advice-if:
    - context: '\bHVF\b|HV_UNSUPPORTED|\bHAXM?\b|WHPX|/Users/|darwin'
      advice: This machine gives the emulator no hypervisor. Use a system image for the host's own processor; on GitHub, use a Linux runner, since its Arm Macs have none.
    - evidence: 'kvm|hardware acceleration'
      advice: Check that /dev/kvm exists and that this user may open it. A container needs --device /dev/kvm, and a virtual machine needs nested virtualisation.
    - evidence: 'unauthorized|insufficient permissions'
      advice: Accept the computer's key on the device, and check that this user may open its USB device.
  rank: 54
  infrastructure: true
  retryable: true
  recovered-by: ['{{booted}}']
  patterns:
    - '(?:adb(?:\.exe)?|error|AdbCommandRejectedException|Exception): (?:failed to get feature set: |connect failed: )?(?:no (?:devices(?:/emulators)?|emulators) found|device (?:''[^'']*'' )?(?:not found|offline|unauthorized|still (?:authorizing|connecting))|insufficient permissions for device)'
    - 'no devices/emulators found|No (?:connected|online|compatible) devices(?:!| found| connected)|No target device found'
    - 'emulation currently requires hardware acceleration|/dev/kvm (?:is not found|device: permission denied)|doesn''t have permissions to use KVM|KVM requires a CPU that supports|failed to initialize (?:KVM|HVF|HAX|WHPX)|Could not access KVM kernel module'
    - '(?:time-?out|timed out) (?:after \S+(?: \w+)? )?(?:while )?waiting for (?:the )?(?:android )?(?:emulator|device|avd|boot|sys\.boot_completed)'
    - '(?:emulator|device|avd)\S* (?:\S+ )?(?:did not|didn''t|failed to|was unable to|could not|has not|never) (?:boot|finish booting|start|come (?:up|online)|become ready)|(?:emulator|device) boot (?:timed out|time-?out)'
    - '(?:PANIC|FATAL|ERROR)\W+(?:Missing emulator engine program|Cannot find AVD system path|Broken AVD system path|Unknown AVD name|unknown skin name|Avd''s CPU Architecture|CPU Architecture .* is not supported|Running multiple emulators with the same AVD|No initial system image|This AVD''s configuration is missing a kernel|detected a hanging thread ''QEMU)'
    - 'The emulator process (?:for AVD \S+ )?(?:has terminated|was killed)'
    - 'Can''t find service: (?:package|activity)|Could not access the Package Manager|cannot connect to daemon|ADB server didn''t ACK'
    - 'INSTRUMENTATION_ABORTED: System has crashed'
    - 'more than one device/emulator|adb server version \(\d+\) doesn''t match this client.*failed|could not read ok from ADB Server|could not install \*smartsocket\* listener|AdbStreamClosed'
    - 'Valid system image paths are|Invalid --(?:tag|abi) \S+ for the selected|No device found matching --device|No emulators found as an output|not able to complete device setup for|ioctl\(KVM_CREATE_VM\) failed|^HVF error: HV_'
  hints:
    - 'Unable to connect to adb daemon on port|could not connect to TCP port 55\d\d|^(?:adb|error): (?:closed|protocol fault)|ShellCommandUnresponsiveException|Failure calling service \w+: Broken pipe'
    - 'No (?:supported|Android connected|Android|connected Android) devices? (?:connected|found)'
  matches:
    - 'adb: no devices/emulators found'
    - "adb: device 'emulator-5554' not found"
    - 'ERROR   | x86_64 emulation currently requires hardware acceleration!'
    - 'Error: Timeout waiting for emulator to boot.'
    - 'PANIC: Missing emulator engine program for ''x86'' CPU.'
    - 'The emulator process for AVD Pixel_5_API_33 has terminated.'
    - 'ADB server didn''t ACK'
    - 'adb: more than one device/emulator'
    - 'HVF error: HV_UNSUPPORTED'
  misses: ["adb: device offline\nadb: device offline\nEmulator booted.", '* daemon not running; starting now at tcp:5037']
