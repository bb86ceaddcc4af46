"""Reads a tool's report of several lines, such as a stack trace, down to the line that gives the reason."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile

from orchestrator.diagnose.lines import LogLine
from orchestrator.diagnose.logcat import CRASH_REPORTER, header_of
from orchestrator.diagnose.prefixes import own_words, without_speaker

_MAX_LINES = 1000
_MAX_WIDTH = 2000
_MAX_MESSAGE_LINES = 6
_MAX_LINES_BEFORE_FRAMES = 20
_TOMBSTONE_HEAD = 30
_MAX_FRAMES = 60
_LINES_BEFORE_A_FRAME = 3
_LINES_OF_A_PYTHON_FRAME = 9
_TRACEBACK = "Traceback (most recent call"
_LINES_OF_A_DIAGNOSTIC = 40
_LONGEST_TEST_OUTPUT = 8192

ALARMING = re.compile(
    r"(?<![\w/.-])(?:error|fatal|fail(?:ed|ure)?|exception|can ?not|can't|could not|unable|denied|invalid|missing"
    r"|not found|not exist|no such|unsupported|unknown|unexpected|refused|abort(?:ed|ing))(?![\w/-]|\.\w)",
    re.IGNORECASE,
)
_THROWABLE = re.compile(r"(?:[\w$]+\.)+[\w$]+(?::|$)|[\w$]*(?:Exception|Error)\b")
_ANDROID_CRASH = re.compile(r"^FATAL EXCEPTION|^Process: \S+, PID: ")
_JAVA_FRAME = re.compile(r"at \S|\.\.\. \d+ (?:more|common frames)")
# As Python, IPython and pytest write one.
_PYTHON_FRAME = re.compile(r'File "|File \S+\.py:\d+, in |\S+\.pyc?(?::\d+:)? in ')
_FRAME_BELOW = re.compile(r"at \S|#\d+ ")
_PYTHON_EXCEPTION = re.compile(r"(?:[\w.<>]+\.)?_?[A-Z]\w*(?::(?: |$)|$)|[\w.]+\.\w*error: |Error in \w+: ")
_END_OF_GRADLE_REPORT = re.compile(r"(?:\* )?(?:Try:|Exception is:|Get more help|Where:)|BUILD FAILED|> Task :|={10}")
_GRADLE_WRAPPER = re.compile(
    r"(?:Error: ?)?Execution failed for task|A (?:problem|failure) occurred (?:configuring|evaluating|while executing)"
    r"|Error while evaluating property"
)
_END_OF_BAZEL_OUTPUT = re.compile(r"(?:INFO|ERROR|FAILED): (?:/|Elapsed|Build|From|\d)|Target \S+ failed|\[[\d,]+ / ")
_TEST_EDGE = re.compile(rb"\[ +(RUN|OK|COMPLETE|FAILED|SKIPPED) +\] ")
_BAZEL_REMARK = re.compile(r"# (?:Configuration|Execution platform)|Use --(?:sandbox_debug|verbose_failures)")
_COMPILERS_TALLY = re.compile(r"(?:\d+ warnings? and )?\d+ errors? generated|compilation terminated|.*too many errors")
_DIAGNOSTIC = re.compile(r"(?:^|: )(?:fatal )?error: ")
_WARNING = re.compile(r"(?:CMake (?:\w+ )?)?warning\b", re.IGNORECASE)


@dataclass(frozen=True)
class ReportLine:
    number: int
    text: str
    words: str
    """Without the speaker and the indentation."""
    indent: int


_Lines = Iterator[ReportLine]


def reason_of(line: LogLine) -> ReportLine | None:
    """None if the line opens no report of a known kind. The line itself if its report says no more."""
    for opening, read in _REPORTS:
        if opening.search(line.words, 0, _MAX_WIDTH):
            first = _report_line(line.position.number, line.text)
            return read(first, _lines_after(line)) or first
    return None


def error_above(line: LogLine) -> ReportLine | None:
    """For a compiler's closing words, the first of the errors that they count."""
    if not _COMPILERS_TALLY.match(line.words, 0, _MAX_WIDTH):
        return None
    above = enumerate(islice(line.position.earlier(), _LINES_OF_A_DIAGNOSTIC), 1)
    lines = [_report_line(line.position.number - distance, text) for distance, text in above]
    return next((other for other in reversed(lines) if _DIAGNOSTIC.search(other.words)), None)


def frames_around(above: Iterable[str], below: Iterable[str]) -> tuple[str, ...]:
    """An exception's stack, innermost first. Python has it above, and others below. Both start at the nearest line."""
    frames: list[str] = []
    since_frame = 0
    for words in filter(None, (own_words(text[:_MAX_WIDTH]) for text in islice(above, _MAX_LINES))):
        since_frame = 0 if _PYTHON_FRAME.match(words) else since_frame + 1
        if since_frame >= _LINES_OF_A_PYTHON_FRAME or len(frames) >= _MAX_FRAMES or _TRACEBACK in words:
            break
        if not since_frame:
            frames.append(words)
    later = (own_words(text[:_MAX_WIDTH]) for text in islice(below, _MAX_FRAMES))
    first = filter(_FRAME_BELOW.match, islice(later, _LINES_BEFORE_A_FRAME))
    frames += [*first, *takewhile(_FRAME_BELOW.match, later)]
    return tuple(frames)


def continues_a_warning(text: str, above: Iterable[str]) -> bool:
    """Whether it is indented below one. `above` starts with the nearest line."""
    indent = _report_line(0, text).indent
    lines = (_report_line(0, other) for other in islice(above, _MAX_MESSAGE_LINES if indent else 0))
    opening = next((line.words for line in lines if line.words and line.indent < indent), "")
    return bool(_WARNING.match(opening))


def is_in_a_passing_test(line: LogLine) -> bool:
    """Tests provoke errors on purpose. The lines around each test are too many to be searched for on their own."""
    data, at = line.position.block.data, line.position.start
    following = _TEST_EDGE.search(data, at, at + _LONGEST_TEST_OUTPUT)
    if not following or following[1] not in (b"OK", b"COMPLETE"):
        return False
    return _TEST_EDGE.findall(data, max(0, at - _LONGEST_TEST_OUTPUT), at)[-1:] == [b"RUN"]


def paragraph_below(line: LogLine) -> ReportLine | None:
    lines = _lines_after(line)
    if not (first := next(lines, None)) or not first.words:
        return None
    below = list(islice(lines, _MAX_MESSAGE_LINES))
    # CMake sets a path off with empty lines, and comes to the point after it, or only lists what it has tried.
    sets_off = [bool(other.words) for other in below[:4]] == [False, True, False, True]
    if sets_off and below[1].indent > first.indent and not below[3].words.startswith("Tried "):
        ending = _continued(below[3], iter(below[4:]))
        return replace(ending, text=" ".join([first.words, below[1].words, own_words(ending.text)]))
    return _continued(first, iter(below))


def _report_line(number: int, text: str) -> ReportLine:
    own = without_speaker(text := text[:_MAX_WIDTH]).expandtabs()
    return ReportLine(number, text, own.strip(), len(own) - len(own.lstrip()))


def _lines_after(line: LogLine) -> _Lines:
    """In logcat, other writers' lines come between those of a report."""
    own = header_of(line.text)
    for number, text in enumerate(islice(line.position.later(), _MAX_LINES), line.position.number + 1):
        other = own and header_of(text)
        if not own or not other or (other.pid, other.tag) == (own.pid, own.tag) or other.tag == CRASH_REPORTER:
            yield _report_line(number, text)


def _continued(first: ReportLine, rest: _Lines) -> ReportLine:
    """With the further lines of its paragraph."""
    more = takewhile(bool, (line.words for line in islice(rest, _MAX_MESSAGE_LINES - 1)))
    return replace(first, text=" ".join([first.text.strip(), *more]))


def _gradle(first: ReportLine, rest: _Lines) -> ReportLine | None:
    """Each reason starts with >, and is indented below the one that it explains."""
    messages: list[list[ReportLine]] = []
    body = takewhile(lambda line: not _END_OF_GRADLE_REPORT.match(line.words), rest)
    for line in body if "What went wrong" in first.words else chain([first], body):
        if line.words.startswith("> ") or (line.words and not messages):
            # A second reason at one depth starts another branch. Pasted logs may have lost all indentation.
            if len(messages) > 1 and 0 < line.indent <= messages[-1][0].indent:
                break
            messages.append([line])
        elif messages:
            messages[-1].append(line)
    # A report that was copied from a rendered page has lost the marks, and has one reason on each line.
    if len(messages) == 1 and _GRADLE_WRAPPER.match(messages[0][0].words):
        plain = takewhile(lambda line: line.words, messages[0])
        return next((line for line in plain if not _GRADLE_WRAPPER.match(line.words)), messages[0][0])
    return _continued(messages[-1][0], iter(messages[-1][1:])) if messages else None


def _java(first: ReportLine, rest: _Lines) -> ReportLine | None:
    """The last `Caused by` of the trace, other than those of suppressed exceptions."""
    reason = None if _ANDROID_CRASH.match(first.words) else first
    in_frames, suppressed_at, message_lines = False, None, 0
    for line in rest:
        if _JAVA_FRAME.match(line.words):
            in_frames = True
        elif line.words.startswith("Suppressed: "):
            in_frames, suppressed_at, message_lines = False, suppressed_at or line.indent, 0
        elif line.words.startswith("Caused by: "):
            in_frames, message_lines = False, 0
            if not suppressed_at or line.indent < suppressed_at:
                reason, suppressed_at = line, None
        elif not reason and _THROWABLE.match(line.words):
            reason = line
        elif line.words and (in_frames or (message_lines := message_lines + 1) > _MAX_LINES_BEFORE_FRAMES):
            break
    return reason


def _python(first: ReportLine, rest: _Lines) -> ReportLine | None:
    """The exception under the frames."""
    reason = next((line for line in rest if line.indent <= first.indent and _PYTHON_EXCEPTION.match(line.words)), None)
    if reason and reason.words.endswith(":"):
        return _continued(reason, rest)
    following = next((line.words for line in islice(rest, 2) if line.words), "")
    # The first exception was caught, and so is not what ended the program. After `raise … from`, it is the root cause.
    return _python(first, rest) or reason if following.startswith("During handling of the above") else reason


def _starlark(first: ReportLine, rest: _Lines) -> ReportLine | None:
    """The message under the frames, which may go on below."""
    reason = next((line for line in rest if line.words and line.indent <= first.indent), None)
    is_cut = reason and reason.words.endswith((":", "command failed"))
    return _continued(reason, rest) if reason and is_cut else reason


def _bazel_rule(first: ReportLine, rest: _Lines) -> ReportLine | None:
    below = _below(first, rest)
    return _starlark(first, rest) if below and below.words.startswith("Traceback") else below


def _bazel_action(first: ReportLine, rest: _Lines) -> ReportLine | None:
    """What the failed command printed. With --verbose_failures, its environment and arguments come first."""
    output: list[ReportLine] = []
    in_command = False
    for line in takewhile(lambda line: not _END_OF_BAZEL_OUTPUT.match(line.words), rest):
        if in_command or line.words.startswith("(cd "):
            in_command = line.words.endswith("\\")
        elif line.words.startswith("Traceback (most"):
            return _python(line, rest)
        elif line.words and not _BAZEL_REMARK.match(line.words):
            output.append(line)
    return next((line for line in output if ALARMING.search(line.words)), output[-1] if output else None)


def _what(first: ReportLine, rest: _Lines) -> ReportLine | None:
    """An exception without a message of its own is better known by its type."""
    message = _starting("what():", 3)(first, rest)
    return None if message and message.words.endswith(" std::exception") else message


def _below(_: ReportLine, rest: _Lines) -> ReportLine | None:
    return next((line for line in islice(rest, 3) if line.words), None)


def _starting(words: str, within: int) -> Callable[[ReportLine, _Lines], ReportLine | None]:
    return lambda _, rest: next((line for line in islice(rest, within) if line.words.startswith(words)), None)


_REPORTS = [
    (re.compile(opening), read)
    for opening, read in {
        r"What went wrong:$|^(?:A problem occurred |(?:Error: ?)?Execution failed for task|Could not compile )": (
            _gradle
        ),
        r"\] Unhandled [eE]xception:$|CalculatorGraph::\w+\(\) failed[\w ]*:$|^Exception has occurred[:.]": _below,
        rf"{_ANDROID_CRASH.pattern}|^(?:Exception in thread|Fatal Exception|Caused by: |{_THROWABLE.pattern})": _java,
        r"^ERROR: (?:\S+ |Analysis of target .*|.*no such package .*)?Traceback \(most recent call last\):$": _starlark,
        r"Traceback \(most recent call last\):$": _python,
        r"^ERROR: .*(?:error occurred during the fetch of repository '.*'|: in \S+ (?:rule|aspect) .*):$": _bazel_rule,
        r"^ERROR: .* failed:? \((?:Exit \d+|[A-Za-z ]+)\)": _bazel_action,
        r"terminate called after throwing": _what,
        r"Fatal signal \d|^signal \d+ \(SIG": _starting("Abort message: ", _TOMBSTONE_HEAD),
        r"(?:ERROR|WARNING): \w+Sanitizer: ": _starting("SUMMARY: ", _MAX_LINES),
    }.items()
]
