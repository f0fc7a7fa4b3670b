"""Running the command line in this process."""

import sys

import pytest

from veluforge import cli


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Gives its output, or if it is to fail, its error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.showwarning", None)

    def command(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["veluforge", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        out, command.said = capsys.readouterr()
        assert exit.value.code == status, command.said
        return command.said if status else out

    return command
