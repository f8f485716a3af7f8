"""Print what ClusterFuzz makes of the report on standard input: its type, then its state."""

import sys

from clusterfuzz._internal.crash_analysis.crash_analyzer import is_memory_tool_crash
from clusterfuzz.stacktraces import StackParser

report = sys.stdin.read()
if not is_memory_tool_crash(report):
    sys.exit("not taken for a sanitizer's report")
crash = StackParser().parse(report)
print(crash.crash_type.replace("\n", " "))
print(crash.crash_state.strip())
