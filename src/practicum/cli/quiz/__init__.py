"""The subcommands of `practicum quiz`. Each module here defines one `command`."""
