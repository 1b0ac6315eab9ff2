"""One module for each command. `modeling.cli` says what a command module holds."""
