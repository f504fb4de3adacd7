"""The subcommands of `practicum sim`, also known as `cit-simulator`."""
