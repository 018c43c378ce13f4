import pytest


@pytest.fixture
def main(request, monkeypatch, capsys):
    """Runs the test module's `example` on some arguments, and returns what it printed."""

    def main(*arguments):
        monkeypatch.setattr("sys.argv", ["example", *map(str, arguments)])
        request.module.example.main()
        return capsys.readouterr().out

    return main
