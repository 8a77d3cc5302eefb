"""Search, context and ask. It only reads."""
