"""Drawing in terminal cells: text, braille lines, pictures and charts."""
