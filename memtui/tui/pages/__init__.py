"""Pages open over a tab, and Esc closes them."""
