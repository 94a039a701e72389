"""A second, plain search, which writes down what `check` needs to verify its bound."""
