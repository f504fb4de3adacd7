"""The replaced simulators: the dialect in which version 1 scenarios are served."""
