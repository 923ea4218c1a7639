"""Starts the browser where it cannot reach the service's secrets, and becomes it.

    python -I -S confinement.py SANDBOX DATA_FOLDER PORT,PORT... PROGRAM [FLAG...]

SANDBOX is `chromium` if the browser brings its own. With `landlock` it is locked in by Linux's
Landlock, which works in an ordinary container. With `optional` it also starts where that is absent.
This runs before every start of the browser, so it imports little, and nothing of pagequilt.
"""

import ctypes
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

NO_SANDBOX = "No sandbox works here."
_NOBODY = 65534

# Programs, libraries, fonts and certificates. The rest of /usr and /etc can hold secrets.
_SYSTEM = """
    /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /usr/local/share /nix/store /var/cache/fontconfig /proc /sys
    /etc/fonts /etc/ld.so.cache /etc/localtime /etc/nsswitch.conf /etc/passwd /etc/ssl/certs
    /etc/ssl/openssl.cnf /etc/crypto-policies /etc/chromium /etc/chromium.d /etc/opt/chrome
    /etc/os-release /etc/debian_version /dev/random /dev/urandom
"""

# From <linux/landlock.h> and <linux/prctl.h>. The calls have these numbers on x86_64 and Arm.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_RULE, _PORT_RULE = 1, 2
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_BIND_TCP, _CONNECT_TCP = 1, 2
_ABSTRACT_SOCKETS_AND_SIGNALS = 3
_FILE_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}  # how many bits there are
_NO_NEW_PRIVILEGES = 38
_CAPABILITIES_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _leave_root(program: Path, own_folder: Path) -> bool:
    """Become `nobody`, if that user can get at the browser. Chromium's sandbox refuses root."""
    is_open = all(
        each.stat().st_mode & 0o001 for each in (program, *program.parents, *own_folder.parents)
    )
    if os.geteuid() != 0 or not is_open:
        return False
    with suppress(OSError):  # root in a container may lack the right
        os.setgroups([])
        os.setgid(_NOBODY)
        for path in (*own_folder.rglob("*"), own_folder):
            os.chown(path, _NOBODY, _NOBODY)
        os.setuid(_NOBODY)
    return os.geteuid() == _NOBODY


def landlock_version() -> int:
    with suppress(OSError):
        return _call("syscall", _CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    return 0


def _lock_in(version: int, readable: list[Path], own_folder: Path, ports: list[int]) -> None:
    """Landlock also keeps it from the memory and the environment of every process outside."""
    bits = max(count for since, count in _FILE_RIGHTS_BY_VERSION.items() if since <= version)
    everything = (1 << bits) - 1
    network = _BIND_TCP | _CONNECT_TCP if version >= 4 else 0
    scopes = _ABSTRACT_SOCKETS_AND_SIGNALS if version >= 6 else 0
    denied = struct.pack("=QQQ", everything, network, scopes)
    rules = _call("syscall", _CREATE_RULESET, denied, len(denied), 0)

    def allow(path: Path, rights: int) -> None:
        with suppress(FileNotFoundError, PermissionError):
            rule = struct.pack("=Qi", rights & everything, os.open(path, os.O_PATH))
            _call("syscall", _ADD_RULE, rules, _PATH_RULE, rule, 0)

    for path in readable:
        allow(path, _EXECUTE | _READ_FILE | (_READ_FOLDER if os.path.isdir(path) else 0))  # noqa: PTH112
    allow(Path(os.devnull), _READ_FILE | _WRITE_FILE | _TRUNCATE)
    allow(own_folder, everything)
    for port in ports if network else ():
        rule = struct.pack("=QQ", _CONNECT_TCP, port)
        _call("syscall", _ADD_RULE, rules, _PORT_RULE, rule, 0)
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("capset", struct.pack("=Ii", _CAPABILITIES_VERSION, 0), bytes(24))  # keep none
    _call("syscall", _RESTRICT_SELF, rules, 0)


def main(sandbox: str, data_folder: str, proxy_ports: str, *command: str) -> None:
    program, own_folder = Path(command[0]).resolve(), Path(os.environ["TMPDIR"])
    is_nobody = _leave_root(program, own_folder)
    version = 0 if sandbox == "chromium" else landlock_version()
    if version:
        readable = [program, program.parent, *map(Path, _SYSTEM.split())]
        apart = [each for each in readable if not Path(data_folder).is_relative_to(each)]
        _lock_in(version, apart, own_folder, [int(port) for port in proxy_ports.split(",")])
    elif sandbox == "landlock" and not is_nobody:
        sys.exit(NO_SANDBOX)
    if version or is_nobody:
        os.environ["HOME"] = str(own_folder)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
