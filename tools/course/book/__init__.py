"""./course docs: keeps the book true to the code, and builds its site."""
