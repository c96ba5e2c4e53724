"""Each real shell loads its script and completes a line."""

import os
import pty
import re

import pytest
from support.tool import TRUEWHEEL, run, truewheel


def typed_into(command, setup, line, folder):
    """The words on the terminal after `line` and a Tab, which the setup makes list every match."""
    process, terminal = pty.fork()
    if not process:
        os.chdir(folder)
        os.execvpe(command[0], command, {"PATH": f"{TRUEWHEEL.parent}:{os.environ['PATH']}", "TERM": "dumb"})
    with open(terminal, "r+b", buffering=0) as stream:

        def until(mark):
            screen = b""
            while mark not in screen:
                screen += stream.read(4096)
            return screen.decode()

        stream.write(f"{setup}; PS1=rea''dy\n".encode())
        until(b"ready")
        stream.write(f"{line}\t\x01echo fini''shed #\n".encode())
        screen = until(b"finished")
    os.waitpid(process, 0)
    return set(re.findall(r"[\w.-]+", screen))


def bash(line, folder):
    setup = "source <(truewheel completion bash); bind 'set show-all-if-ambiguous on'"
    return typed_into(["bash", "--norc", "-i"], setup, line, folder)


def zsh(line, folder):
    setup = "truewheel completion zsh >_truewheel; fpath+=$PWD; autoload compinit; compinit -uD; bindkey -e"
    # zsh lists nothing while keys are waiting, so this Tab inserts every match.
    every = "every() { _main_complete; compstate[insert]=all }; zle -C every complete-word every; bindkey ^I every"
    return typed_into(["zsh", "-fi"], f"{setup}; {every}", line, folder)


def fish(line, folder):
    script = f"{TRUEWHEEL} completion fish | source; complete --do-complete $argv[1]"
    path = {"PATH": f"{TRUEWHEEL.parent}:{os.environ['PATH']}"}
    output = run("fish", "--no-config", "-c", script, line, cwd=folder, env=path).stdout
    return {row.split("\t")[0].rstrip("/") for row in output.splitlines()}


@pytest.mark.parametrize("shell", [bash, zsh, fish])
@pytest.mark.parametrize(
    ("line", "offered", "withheld"),
    [
        ("truewheel s", {"sysroot", "show"}, {"repair", "some-folder"}),
        ("truewheel sysroot --d", {"--dest", "--dry-run"}, {"--lock"}),
        ("truewheel -v sysroot --dest so", {"some-folder"}, set()),
        ("truewheel completion ", {"bash", "zsh", "fish"}, {"some-folder"}),
    ],
)
def test_a_line_is_completed(tmp_path, shell, line, offered, withheld):
    (tmp_path / "some-folder").mkdir()
    words = shell(line, tmp_path)
    assert offered <= words
    assert not withheld & words


def test_an_unknown_shell_is_refused():
    assert "`bash`, `zsh`, `fish`" in truewheel("completion", "csh", status=2).stderr
