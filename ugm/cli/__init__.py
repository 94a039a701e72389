"""The command lines. Each checks its arguments before it imports the model, which takes seconds."""
