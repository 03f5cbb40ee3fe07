"""Searching folders: what is read, what is named, and what is never opened."""

import gzip
import os
from pathlib import Path

import pytest
from logs import LOGS, write

from harness.errors import HarnessError
from harness.recordings.workload import Skipped
from harness.tokens import Tokenizer
from harness.workloads.log_files import find_logs
from harness.workloads.recorded import Recorded

UNKNOWN = "not a log in a known format"
USUAL = {
    ".claude/projects/-app/s1.jsonl": "-app/s1.jsonl",
    ".config/claude/projects/-web/s2.jsonl": "-web/s2.jsonl",
    ".codex/sessions/2026/01/01/rollout-1.jsonl": "2026/01/01/rollout-1.jsonl",
    ".codex/archived_sessions/rollout-2.jsonl": "rollout-2.jsonl",
    ".pi/agent/sessions/--app--/p.jsonl": "--app--/p.jsonl",
    ".openclaw/agents/main/sessions/o.jsonl": "main/sessions/o.jsonl",
    ".openclaw/agents/work/sessions/o.jsonl": "work/sessions/o.jsonl",
    ".dsh/sessions/app/d/session.jsonl": "app/d/session.jsonl",
    ".local/share/opencode/opencode.db": "opencode.db",
    ".gemini/tmp/app/chats/session-1.json": "session-1.json",
    ".cline/data/sessions/c/c.messages.json": "c/c.messages.json",
}
BESIDE = """
    .claude/.credentials.json .claude/settings.json .claude/history.jsonl .claude/plugins/x/example.jsonl
    .claude/projects/-app/sessions-index.json .claude/projects/-app/memory/MEMORY.md
    .claude/projects/-app/s1/tool-results/1.json .claude/projects/-app/s1/subagents/agent-1.meta.json
    .codex/auth.json .codex/config.toml .codex/history.jsonl .codex/state_5.sqlite
    .pi/agent/auth.json .pi/agent/models.json
    .openclaw/openclaw.json .openclaw/agents/main/agent/auth-profiles.json
    .openclaw/agents/main/sessions/sessions.json .openclaw/agents/main/sessions/o.trajectory.jsonl
    .dsh/settings.yaml
    .local/share/opencode/auth.json .local/share/opencode/opencode.db-wal .local/share/opencode/log/1.log
    .gemini/oauth_creds.json .gemini/tmp/app/logs.json .gemini/tmp/app/checkpoint-a.json
    .cline/data/settings/providers.json .cline/data/sessions/c/c.json .cline/data/sessions/c/hooks.jsonl
    .cline/data/sessions/c/c.compaction.json
"""


def logs(folder, *names):
    """Conversations that differ, so that none is a copy."""
    for name in names:
        write(folder / name, [[{"role": "user", "content": name}, {"role": "assistant", "content": "Hi"}]])


def names(*paths):
    return list(find_logs(list(map(str, paths))))


def skipped(*paths):
    found = Recorded(list(map(str, paths))).sources(Tokenizer())
    return {one.name: (one.reason, one.is_fault) for one in found if isinstance(one, Skipped)}


def usual(**settings):
    return [one.name for one in Recorded(usual_folders=True, **settings).sources(Tokenizer())]


@pytest.fixture
def home(tmp_path):
    """With every agent's folder. Each file in it would be a recording if it were opened."""
    assert Path.home().is_relative_to(tmp_path)
    logs(Path.home(), *USUAL, *BESIDE.split())
    return Path.home()


@pytest.mark.parametrize("pattern", ["", "**", "**/*.jsonl", "**.jsonl"])
def test_a_search_passes_over_loops_pipes_and_hidden_files(tmp_path, pattern):
    logs(tmp_path, "in/a.jsonl", "in/.b.jsonl", "outside.jsonl")
    os.mkfifo(tmp_path / "in/pipe.jsonl")
    for name, target in {"here": ".", "again": ".", "up": ".."}.items():
        (tmp_path / "in" / name).symlink_to(target)
    assert names(tmp_path / "in" / pattern) == ["a.jsonl"]
    assert names(tmp_path / "in/.*.jsonl") == [".b.jsonl"]


def test_a_linked_folder_is_followed_once_and_a_real_name_is_preferred(tmp_path):
    logs(tmp_path, "in/z/a.jsonl", "far/b.jsonl")
    for name, target in {
        "in/alias": "z",
        "in/one": "../far",
        "in/z/two": "../../far",
        "far/back": "../in",
    }.items():
        (tmp_path / name).symlink_to(target)
    assert names(tmp_path / "in") == names(tmp_path / "in", tmp_path / "far") == ["one/b.jsonl", "z/a.jsonl"]


def test_what_cannot_be_read_is_named(tmp_path, monkeypatch):
    def iterdir(folder, allowed=Path.iterdir):  # permissions do not bind root
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return allowed(folder)

    logs(tmp_path, "a.jsonl", "locked/b.jsonl")
    (tmp_path / "drive").symlink_to("unplugged")
    monkeypatch.setattr(Path, "iterdir", iterdir)
    assert skipped(tmp_path) == {
        "drive": ("cannot be read: No such file or directory", True),
        "locked": ("cannot be read: Permission denied", True),
    }
    with pytest.raises(HarnessError, match="locked: cannot be read"):
        skipped(tmp_path / "locked")


NO_LOGS = {
    "LICENSE": b"MIT License\n",
    "SOURCES.tsv": b"file\torigin\n",
    "README.md": b"[![badge](x)](y)\n",
    "setup.cfg": b"[metadata]\n",
    "app.log": b"[2026-01-01] started\n",
    "chart.png": b"\x89PNG\r\n\x1a\n\0\0",
    "notes.txt.gz": gzip.compress(b"Notes\n"),
    "package.json": b'{"name": "x"}',
    "ids.json": b"[1, 2]",
    "empty.jsonl": b"",
    "titles.jsonl": b'{"type": "summary", "summary": "A title"}\n',
}


def test_a_file_that_is_no_log_is_counted_quietly_unless_it_is_named(tmp_path):
    logs(tmp_path, "a.jsonl")
    for name, content in NO_LOGS.items():
        (tmp_path / name).write_bytes(content)
    assert skipped(tmp_path) == dict.fromkeys(NO_LOGS, (UNKNOWN, False))
    for paths in [tmp_path / name for name in NO_LOGS], [tmp_path, *(tmp_path / name for name in NO_LOGS)]:
        assert [is_fault for _, is_fault in skipped(*paths).values()] == [True] * len(NO_LOGS)


def test_a_damaged_log_is_a_fault(tmp_path):
    damaged = {
        "zeroed.jsonl": bytes(4096),
        "cut.json": (LOGS / "atif.json").read_bytes()[:300],
        "cut.gz": gzip.compress(b"{}")[:10],
        "torn.jsonl": b'{"type": "summary"}\n{"type": "us',
    }
    for name, content in damaged.items():
        (tmp_path / name).write_bytes(content)
    assert {name for name, (_, is_fault) in skipped(tmp_path).items() if is_fault} == set(damaged)


@pytest.mark.parametrize("agent", sorted({path.split("/")[0] for path in USUAL}))
def test_of_an_agents_whole_folder_only_the_logs_are_read(home, agent):
    assert names(f"~/{agent}") == sorted(p.removeprefix(f"{agent}/") for p in USUAL if p.startswith(agent))


@pytest.mark.parametrize("pattern", ["", "*", "**/*"])
def test_side_files_are_known_in_a_copy_of_the_folder(home, tmp_path, pattern):
    for folder in ".claude/projects", ".gemini/tmp", ".cline/data/sessions", ".openclaw/agents":
        copy = (home / folder).rename(tmp_path / Path(folder).name)
        assert names(copy / pattern) == [p.removeprefix(f"{folder}/") for p in USUAL if p.startswith(folder)]


def test_logs_with_names_like_side_files_are_read(tmp_path):
    mine = [".claude/logs/a.jsonl", "auth.jsonl", "fix-auth.json", "logs.json", "memory/run.jsonl"]
    logs(tmp_path, *mine)
    assert names(tmp_path, tmp_path / ".claude") == [*mine[1:], "logs/a.jsonl"]


@pytest.mark.parametrize("name", ["auth.json", "auth.json.bak", ".credentials.json", "oauth_creds.json"])
def test_credentials_are_not_opened_however_they_are_reached(tmp_path, name):
    logs(tmp_path, "a.json", name)
    (tmp_path / "link.json").symlink_to(name)
    assert names(tmp_path) == names(tmp_path / "*") == names(tmp_path / "**/*.json*") == ["a.json"]
    with pytest.raises(HarnessError, match="holds credentials, so it is not opened"):
        skipped(tmp_path / name)


def test_the_usual_folders_of_every_agent_are_found(home, tmp_path):
    assert usual() == list(USUAL.values())
    logs(tmp_path, "more/m.json")
    assert usual(path=str(tmp_path / "more")) == ["m.json", *USUAL.values()]


@pytest.mark.parametrize(
    ("variable", "log", "replaces"),
    [
        ("CLAUDE_CONFIG_DIR", "projects/new.json", (".claude", ".config")),
        ("XDG_CONFIG_HOME", "claude/projects/new.json", ".config"),
        ("CODEX_HOME", "archived_sessions/new.json", ".codex"),
        ("PI_CODING_AGENT_DIR", "sessions/new.json", ".pi"),
        ("PI_CODING_AGENT_SESSION_DIR", "new.json", ()),
        ("OPENCLAW_STATE_DIR", "agents/a/sessions/new.json", ".openclaw"),
        ("DSH_HOME", "sessions/new.json", ".dsh"),
        ("XDG_DATA_HOME", "opencode/opencode-dev.db", ".local"),
        ("GEMINI_CLI_HOME", ".gemini/tmp/a/chats/new.json", ".gemini"),
        ("CLINE_DIR", "data/sessions/new.json", ".cline"),
        ("CLINE_DATA_DIR", "sessions/new.json", ".cline"),
        ("CLINE_SESSION_DATA_DIR", "new.json", ()),
    ],
)
def test_a_variable_moves_an_agents_folder(home, monkeypatch, variable, log, replaces):
    logs(home / "moved [1]", log)
    monkeypatch.setenv(variable, "~/moved [1]")
    assert set(usual()) == {Path(log).name, *(USUAL[path] for path in USUAL if not path.startswith(replaces))}


def test_claude_code_may_have_several_folders(tmp_path, monkeypatch):
    logs(tmp_path, "a/projects/p/s.jsonl", "b/projects/p/s.jsonl", "b/history.jsonl")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{tmp_path}/a, {tmp_path}/b,{tmp_path}/gone,{tmp_path}/a,")
    assert usual() == ["a/projects/p/s.jsonl", "b/projects/p/s.jsonl"]
    assert names(tmp_path / "b") == ["projects/p/s.jsonl"]


@pytest.mark.parametrize(
    "command", ["audit", "compare strategies=[none] workload=recorded workload.usualFolders=true"]
)
def test_a_command_says_which_folders_it_read(cli, no_charts, command):
    logs(Path.home(), ".claude/projects/app/s.jsonl", ".gemini/tmp/app/chats/g.json")
    outcome = cli(*command.split())
    assert outcome.status == 0
    assert outcome.err == "Read the logs in ~/.claude/projects, ~/.gemini/tmp/*/chats\n"
    assert {row["recording"] for row in outcome.rows} == {"app/s.jsonl", "g.json"}


def test_with_no_logs_the_error_lists_where_it_looked(cli):
    (Path.home() / ".claude/projects").mkdir(parents=True)
    outcome = cli("audit")
    assert outcome.status == 2
    assert all(text in outcome.err for text in ("give a path", "~/.claude/projects", "~/.codex/sessions"))


def test_the_usual_folders_are_read_only_when_asked_for(home, cli):
    assert [row["recording"] for row in cli("audit", LOGS / "pi.jsonl").rows] == ["pi.jsonl"]
    assert "workload.usualFolders=true" in cli("compare", "workload=recorded").err
