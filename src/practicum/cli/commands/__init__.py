"""One file per command. Import anything heavy inside the command, so that --help stays quick."""
