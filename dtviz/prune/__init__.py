"""The five pruners. Each returns its decisions, with the numbers behind them."""
