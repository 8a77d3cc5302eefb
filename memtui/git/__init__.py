"""GitPython behind a small surface. It knows no Markdown, and imports no other package here."""
