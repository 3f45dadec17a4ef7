// What gdb runs once the job has stopped, to get from there to the user's frame. `plan` is written
// by debugger.cpp.
#pragma once

namespace refrace {

inline constexpr const char* kDebuggerScript = R"(
import os, re, signal, threading

def frames():
    frame = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()

def is_the_users(frame):
    symtab = frame.find_sal().symtab
    return symtab is not None and not any(
        re.search(plan["not_the_users"], name)
        for name in (symtab.fullname(), symtab.objfile.filename))

def is_the_failing_line(frame):
    at = frame.find_sal()
    return (at.symtab is not None and at.line == plan["line"] and
            os.path.basename(at.symtab.filename) == plan["file"])

def go_on_to_the_line():
    gdb.Breakpoint(source=plan["file"], line=plan["line"], temporary=True)
    gdb.execute("continue")

# The engine has no lines, so `step` would pass over the whole operation.
def go_on_to_the_users_code():
    gdb.execute("set suppress-cli-notifications on")
    for _ in range(5000):
        if is_the_users(gdb.newest_frame()):
            break
        gdb.execute("stepi", to_string=True)
    gdb.execute("set suppress-cli-notifications off")

def go_on_into_the_hang():
    thread = gdb.selected_thread()
    # gdb's own signals must not go to the timer's thread.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    threading.Timer(1, os.kill, (gdb.selected_inferior().pid, signal.SIGINT)).start()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    gdb.execute("continue")
    thread.switch()

if gdb.selected_thread() is not None:
    if gdb.newest_frame().name() == "refrace_stop_for_debugger" and plan["then"]:
        globals()[plan["then"]]()
    own = [frame for frame in frames() if is_the_failing_line(frame) or is_the_users(frame)]
    if own:
        gdb.execute("backtrace %d" % (own[-1].level() + 1))
        print()
        gdb.execute("frame %d" % next(filter(is_the_failing_line, own), own[0]).level())
    else:
        gdb.execute("backtrace")
)";

}  // namespace refrace
