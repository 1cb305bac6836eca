"""The system calls that confined code may make on Linux. Any other fails.

Landlock decides which files a call may touch. It knows nothing of a file's mode or owner, and an
older one nothing of sockets or signals. So those calls are simply not on this list.
"""

import errno
import os
import sys
import tempfile
from functools import cache
from typing import Any

_FILES = """
    read write readv writev pread64 pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2 flock
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 link linkat symlink symlinkat ftruncate fsync fdatasync sendfile umask"""
_MEMORY_AND_THREADS = """
    brk mmap munmap mremap mprotect madvise msync futex set_robust_list set_tid_address rseq
    arch_prctl membarrier sched_yield sched_getaffinity getcpu exit exit_group"""
_WAITING = """
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 nanosleep
    clock_nanosleep pause alarm setitimer getitimer rt_sigaction rt_sigprocmask rt_sigreturn
    rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall"""
_ITSELF = """
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrlimit getrusage times
    uname sysinfo getrandom clock_gettime clock_getres gettimeofday time"""
_ITS_OWN_SOCKETS = "sendto recvfrom getsockname getpeername getsockopt setsockopt shutdown"
_PROCESSES = """
    clone fork vfork execve wait4 waitid prctl seccomp
    landlock_create_ruleset landlock_add_rule landlock_restrict_self"""
_SIGNALS = "kill tgkill"
# These seem to work, and do nothing: a copy of a file still succeeds, and no child leaves its group.
_IGNORED = "chmod fchmod fchmodat setsid setpgid"
_REFUSED = "socket fork vfork execve kill"  # with a PermissionError, which a model can understand

_CLONE_THREAD, _SOCK_STREAM = 0x10000, 1
_FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # flags, locks and copies, and no signals
_IOCTL = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # asking, blocking and inheriting


@cache
def allowed(processes: bool = False) -> bytes:
    """The list as a seccomp program. macOS needs none."""
    if sys.platform != "linux":
        return b""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))  # so the C library tries older calls

    def add(action: int, names: str, *conditions: Any) -> None:
        for name in names.split():  # of which each kind of processor lacks a few
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    def where(argument: int, mask: int, value: int) -> Any:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    names = [_FILES, _MEMORY_AND_THREADS, _WAITING, _ITSELF, _ITS_OWN_SOCKETS]
    granted = " ".join(names + [_PROCESSES, _SIGNALS * _signals_stay_inside()] * processes)
    refused = seccomp.ERRNO(errno.EPERM)
    add(seccomp.ALLOW, granted)
    add(seccomp.ERRNO(errno.ENOTSUP), "listxattr llistxattr flistxattr")  # which shutil expects
    add(seccomp.ERRNO(0), _IGNORED)
    # So does setting a file's times. But Path.touch gives none, and makes the file only if that fails.
    add(seccomp.ERRNO(0), "utimensat", seccomp.Arg(2, seccomp.NE, 0))
    add(refused, " ".join(name for name in _REFUSED.split() if name not in granted.split()))
    if not processes:
        add(seccomp.ALLOW, "clone", where(0, _CLONE_THREAD, _CLONE_THREAD))
        add(refused, "clone", where(0, _CLONE_THREAD, 0))
    add(seccomp.ALLOW, "socketpair", where(1, 0xF, _SOCK_STREAM))  # which asyncio needs
    add(seccomp.ALLOW, "prlimit64", where(0, 0xFFFFFFFF, 0))  # its own limits
    for name, requests in (("fcntl", _FCNTL), ("ioctl", _IOCTL)):
        for request in requests:
            add(seccomp.ALLOW, name, where(1, 0xFFFFFFFF, request))
    # An older Landlock lets a file be emptied as it is opened for reading.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in [(os.O_TRUNC, 0), (3, os.O_WRONLY), (3, os.O_RDWR)]:
            add(seccomp.ALLOW, name, where(flags, mask, value))
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()


def _signals_stay_inside() -> bool:
    from nono_py import detect_abi

    return detect_abi().has_scoping
