"""What CI services, logcat and other wrappers put before a tool's own words."""

import re
from collections.abc import Iterator

from orchestrator.diagnose.logcat import ANY_HEADER

# These only carry a log, so evidence is shown without them.
_CARRIER = [
    # GitHub, with gh's job and step; GitLab; Kubernetes
    r"\ufeff?(?:[^\t]{1,200}\t[^\t]{1,200}\t\ufeff?)?\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[-+][\d:]{4,5})"
    r"(?: \d\d[OE]\+?| std(?:out|err) [FP])?(?: |$)",
    r"\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]{0,10}Z?\]W?:? ?",  # Jenkins, TeamCity
    r"[IWE]\d{4} \d\d:\d\d:\d\d\.\d{3}\] ",  # Prow
    r"_bk;t=\d{13}\x07?",  # Buildkite
    r"#\d{1,4} (?:\d{1,6}\.\d{1,3}(?: |$)|(?=ERROR))",  # BuildKit
    r'Step #\d{1,3}(?: - "[^"]{1,100}")?: ',  # Cloud Build
]
_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d |\w{3} \w{3} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?: 20\d\d)?"
_TELLING = r"err(?:or|no)|fatal|fail|critical|warn|note|info|debug|invalid|command|cxx\d|\.cc:"
_OF_A_TRACEBACK = r"  |Traceback|[\w.]{0,80}(?:Error|Exception)\b"
# These say who speaks, which is worth showing, but is in the way of a pattern that starts with ^.
_SPEAKER = [
    ANY_HEADER,
    r"[VDIWEF] {1,2}[A-Za-z]\w{0,40}(?:\.err)? *: ",  # logcat, as people trim it
    r"\w{3} [ \d]\d \d\d:\d\d:\d\d [\w.-]{1,64} [\w./-]{1,64}(?:\[\d{1,7}\])?: ",  # syslog
    r"(?:[\d:.]{12} )?\[(?:ERROR|QUIET|LIFECYCLE)\] \[(?:org\.gradle\.[\w.]{1,100}|system\.(?:err|out))\] ",  # --debug
    r"(?:[\d:.]{12} )?\[DEBUG\] \[TestEventLogger\] ",
    rf"\(\d\d:\d\d:\d\d\) |{_TIME}(?:---| - | {{1,2}}|: (?!F ))|\[ *\d{{1,6}}s\] |\d{{1,6}}\.\ds\t\d{{1,6}}\t",
    # The name of a job, a machine, a worker or a process, which says nothing of how things went.
    rf"\[(?![^\]]{{0,80}}(?i:{_TELLING}))[A-Za-z][\w./:=, -]{{2,80}}\](?::? |:)",
    r"\(\w{1,40} [\w= ]{0,40}pid=\d{1,7}[^)]{0,80}\) |\[\d{1,4},\d{1,4}\]<std(?:out|err)>:",  # Ray, vLLM, mpirun
    r"[a-z][\w.+-]{1,60}> |\d{1,4}: |(?:remote|std(?:out|err)): |:info:\w{1,20} ",  # Nix, ctest, git, MacPorts
    r"cargo:warning=|DEBUG util\.py:\d{1,5}:  |\u25b8 ",  # Cargo's C compiler, mock, fastlane
    # Loggers repeat their header on each line of a traceback.
    rf"ERROR(?: \d\d-\d\d [\d:]{{8}} \[?[\w./]{{1,80}}:\d{{1,5}}\]| - [\w.]{{1,80}} -) (?={_OF_A_TRACEBACK})",
    r"\[ *\d{1,7}\.\d{6}\] ",  # dmesg
    r"\d{1,6}\.\d{1,3} (?!\|)",  # BuildKit's summary
    r"[a-z][\w.-]{1,60} {1,40}\| |[|\u2502] (?:[\w.-]{1,60} {1,40}\| ){0,3}",  # Compose, act, tables
    r"E (?:  |(?=Traceback|\w{1,40}Error: ))",  # pytest
    r"\d{1,4}>|\[ *(?:\+\d+ ms)?\] ",  # MSBuild, Flutter
    r"C/C\+\+: (?:\w{1,40}\|[\w-]{1,20} :)?",  # Gradle's native builds
    r">> \d{1,7} {2,}|= note: |`{1,3}(?=\w)",  # Spack, rustc, Markdown
    r"MIOpen\(\w{1,10}\): Warning \[Build\w{1,10}\] ",  # the output of the compiler that MIOpen runs
    r"npm (?:ERR!|error) (?!code|404)|\(node:\d{1,7}\) UnhandledPromiseRejectionWarning: ",
]
_CARRIERS = re.compile(f"(?:{'|'.join(_CARRIER)}){{0,4}}")
_MAX_SPEAKERS = 4
_ONE_SPEAKER = rf"(?:[ \t]{{0,40}}(?:{'|'.join(_SPEAKER)}))"
_SPEAKERS = re.compile(f"{_ONE_SPEAKER}{{0,{_MAX_SPEAKERS}}}")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_LONGEST_PREFIX = 1000


def without_carrier(line: str) -> str:
    return _after(_CARRIERS, line)


def without_speaker(line: str) -> str:
    return _after(_SPEAKERS, line)


def own_words(line: str) -> str:
    """What patterns are matched against, given a line without its carrier."""
    return with_plain_quotes(without_speaker(line).strip())


def with_speakers(line: str) -> Iterator[str]:
    """Its own words behind all their speakers, and then behind one fewer each time."""
    for _ in range(_MAX_SPEAKERS):
        if (rest := _after(re.compile(_ONE_SPEAKER), line)) == line:
            return
        yield with_plain_quotes(line.strip())
        line = rest


def with_plain_quotes(text: str) -> str:
    return (text if text.isascii() else text.translate(_QUOTES)).replace("`", "'")


def _after(prefix: re.Pattern[str], line: str) -> str:
    match = prefix.match(line, 0, _LONGEST_PREFIX)
    return line[match.end() :] if match else line
