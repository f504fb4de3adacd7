"""Forecasts of how a class will answer, and the simulated students who are drawn from them."""
