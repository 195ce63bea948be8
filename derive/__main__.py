"""`python -m derive`."""

from derive.cli.main import main

main()
