"""Writing `.bl` files: highlighting, and the language server."""
