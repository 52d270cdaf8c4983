"""One module for each command: its docstring, `add_arguments(parser)` and `run(args) -> Output`."""
