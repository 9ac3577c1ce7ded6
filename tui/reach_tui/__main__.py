"""`python -m reach_tui` is the `reach` command."""

from reach_tui.cli.main import main

if __name__ == "__main__":
    main()
